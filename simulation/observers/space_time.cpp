#include "simulation/observers/space_time.hpp"

#include <nlohmann/json.hpp>

#include <bit>

#include "simulation/outputs/outputs.hpp"
#include "simulation/outputs/pictures.hpp"
#include "simulation/run.hpp"

namespace halocell::simulation {
namespace {

using Json = nlohmann::ordered_json;

/// Of an unbounded pattern it shows all that the last generation could reach, and lies on the plane.
Box line_shown(const Outputs& request, Problem problem) {
  const Point margin = problem.reach(problem.plane ? 1 : 0);
  problem.size = problem.size - margin * 2;
  return pictured(request, problem).shifted(margin + problem.plane.value_or(Plane{}).corner);
}

}  // namespace

SpaceTime::SpaceTime(Run& run)
    : RunObserver(run),
      request_(run.outputs()),
      engine_(run.engine()),
      spacing_(space_time_spacing(request_, run.record().problem, run.steps())),
      window_(line_shown(request_, run.setup().problem)) {
  trigger_ = Trigger::every(std::min(spacing_, kMaxGenerations));
  if (!run.is_endless() || !run.record().problem.plane) return;
  run.world().agree([] {
    throw InputError("a picture of space and time is as wide as the pattern can grow: give it a size, or fixed steps");
  });
}

void SpaceTime::thin_out() {
  const Index spacing = space_time_spacing(request_, run_.record().problem, run_.steps());
  if (spacing <= spacing_) return;
  spacing_ = spacing;
  trigger_ = Trigger::every(std::min(spacing_, kMaxGenerations));
  std::erase_if(rows_, [&](const auto& row) { return row.first % spacing_ != 0; });
}

io::Sketch SpaceTime::sketch_row() const {
  return take_sketch(request_, window_.shifted(engine_.plan().problem().plane.value_or(Plane{}).corner * -1), engine_);
}

void SpaceTime::look(Index step) {
  const Stopwatch drawing;
  rows_[step] = sketch_row().bytes();
  thin_out();
  run_.record().output_seconds += drawing.seconds();
}

void SpaceTime::finish() {
  if (run_.record().stopped_by && request_.checkpoint) return;
  thin_out();
  const Problem& problem = engine_.plan().problem();
  const io::Sketch present = sketch_row();
  std::vector<Row> rows;
  rows.reserve(rows_.size());
  for (const auto& [step, row] : rows_) rows.push_back(row);
  const io::Sketch whole = rows.empty() ? present : present.stacked(rows);
  for (const std::filesystem::path& path : request_.files) {
    if (is_space_time(path, problem))
      run_.write_on_root(
          [&] { write_sketch(path, request_, shown_by(request_, *problem.rule).look, whole, problem, window_); });
  }
}

std::string SpaceTime::subject() const {
  const Plan& plan = engine_.plan();
  return fmt::format("{} to {} in {} pixels, {}", window_.low[kX], window_.high[kX],
                     DensityMap::pixels(window_, request_.picture_size),
                     describe_sketches(request_, *plan.problem().rule));
}

void SpaceTime::save(io::ObserverStates& states) {
  Json json{{"subject", subject()}, {"spacing", spacing_}, {"rows", Json::array()}};
  for (const auto& [step, row] : rows_) json["rows"].push_back({{"step", step}, {"bytes", Json::binary(row)}});
  Json::to_cbor(json, states.space_time);
}

void SpaceTime::resume(const io::CheckpointHeader& header) {
  const Index step = run_.step();
  const Row present = sketch_row().bytes();
  try {
    const Json json = Json::from_cbor(header.kept.space_time);
    const auto spacing = json.at("spacing").get<Index>();
    if (engine_.plan().problem().plane && json.at("subject") != subject()) {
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
  trigger_ = Trigger::every(std::min(spacing_, kMaxGenerations));
  if (!rows_.contains(0))
    run_.reporter().warning(
        fmt::format("the checkpoint has no rows of this picture, which starts at generation {}", header.generation));
}

}  // namespace halocell::simulation
