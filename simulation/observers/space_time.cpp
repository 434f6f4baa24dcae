#include "simulation/observers/space_time.hpp"

#include <nlohmann/json.hpp>

#include <bit>
#include <cstring>

#include "io/images/colour_map.hpp"
#include "simulation/outputs/outputs.hpp"
#include "simulation/outputs/pictures.hpp"

namespace halocell {
namespace {

using Json = nlohmann::ordered_json;

/// Of an unbounded pattern it shows all that the last generation could reach.
Box line_shown(const OutputRequest& request, Problem problem) {
  const Point margin = problem.reach(problem.plane ? 1 : 0);
  problem.size = problem.size - margin * 2;
  return pictured(request, problem).shifted(margin);
}

}  // namespace

SpaceTime::SpaceTime(const OutputRequest& request, Simulation& simulation, Index steps)
    : request_(request),
      simulation_(simulation),
      spacing_(space_time_spacing(request, simulation.plan().problem(), steps)),
      window_(line_shown(request, simulation.plan().problem())) {}

Index SpaceTime::next_look(Index step) const { return spacing_ > 0 ? round_up(step + 1, spacing_) : kNeverStep; }

SpaceTime::Row SpaceTime::take_row() const {
  if (simulation_.plan().fields() == nullptr) return take_picture(request_, window_, simulation_).bytes;
  const std::vector<double> values = take_values(request_, window_, simulation_).values;
  Row row(values.size() * sizeof(double));
  std::memcpy(row.data(), values.data(), row.size());
  return row;
}

void SpaceTime::look(Index step) {
  if (spacing_ > 0 && step % spacing_ == 0) rows_[step] = take_row();
}

void SpaceTime::write(std::vector<std::string>& errors) const {
  if (spacing_ == 0) return;
  const Plan& plan = simulation_.plan();
  Row bytes = rows_.empty() ? take_row() : Row{};
  for (const auto& [step, row] : rows_) bytes.insert(bytes.end(), row.begin(), row.end());
  const Index width = DensityMap::pixels(window_, request_.picture_side);
  const Index height = std::max<Index>(std::ssize(rows_), 1);
  Picture picture{width, height, std::ssize(bytes) > width * height, bytes};
  if (plan.fields() != nullptr) {
    ValueMap map{width, height, std::vector<double>(width * height)};
    std::memcpy(map.values.data(), bytes.data(), bytes.size());
    picture = coloured(map, shown_by(request_, *plan.fields()).range);
  }
  for (const std::filesystem::path& path : request_.files) {
    if (is_space_time(path, plan.problem())) attempt([&] { save_picture(path, picture, simulation_.world()); }, errors);
  }
}

std::string SpaceTime::subject() const {
  const Plan& plan = simulation_.plan();
  const Box window = window_.shifted(plan.problem().plane.value_or(Plane{}).corner);
  return fmt::format("{} to {} in {} pixels, quantity {}", window.low[kX], window.high[kX],
                     DensityMap::pixels(window, request_.picture_side),
                     plan.fields() != nullptr ? shown_by(request_, *plan.fields()).quantity : 0);
}

std::string SpaceTime::state() const {
  if (spacing_ == 0) return {};
  Json json{{"subject", subject()}, {"spacing", spacing_}, {"rows", Json::array()}};
  for (const auto& [step, row] : rows_) json["rows"].push_back({{"step", step}, {"bytes", Json::binary(row)}});
  std::string bytes;
  Json::to_cbor(json, bytes);
  return bytes;
}

bool SpaceTime::restore(const std::string& state, Index step) {
  if (spacing_ == 0) return true;
  const Row present = take_row();
  try {
    const Json json = Json::from_cbor(state);
    const auto spacing = json.at("spacing").get<Index>();
    if (simulation_.plan().problem().plane && json.at("subject") != subject()) {
      throw InputError(
          "its picture is only as wide as the pattern could grow in the first --steps: leave the picture out, "
          "or remove the checkpoint to start again. With a --size, a picture goes on for any steps");
    }
    if (json.at("subject") == subject() && spacing > 0 && std::has_single_bit(static_cast<std::uint64_t>(spacing))) {
      spacing_ = std::max(spacing_, spacing);
      for (const Json& item : json.at("rows")) {
        const auto at = item.at("step").get<Index>();
        const Row& row = item.at("bytes").get_binary();
        if (at >= 0 && at <= step && at % spacing_ == 0 && row.size() == present.size()) rows_[at] = row;
      }
    }
  } catch (const Json::exception&) {
    rows_.clear();
  }
  if (step % spacing_ == 0) rows_[step] = present;
  return rows_.contains(0);
}

}  // namespace halocell
