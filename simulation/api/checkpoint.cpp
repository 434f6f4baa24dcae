// Implements <halocell/checkpoint.hpp>.
#include <mutex>
#include <numeric>

#include "base/sourced.hpp"
#include "engine/tiles.hpp"
#include "io/parameters_json.hpp"
#include "io/record/attempt_json.hpp"
#include "io/record/record_json.hpp"
#include "simulation/api/translation.hpp"
#include "simulation/checkpoint/selection.hpp"
#include "simulation/checkpoint/snapshot.hpp"

namespace halocell::api {
namespace {

using StoredJson = nlohmann::ordered_json;

/// Throws InputError, which does not name the file.
StoredJson stored_run_json(const io::RunIdentity& run) {
  StoredJson json{{"rule", run.rule},
                  {"rule_source", run.rule_source},
                  {"parameters", io::json_of(run.stored_parameters())},
                  {"size", run.grid.size},
                  {"dimensions", run.dimensions},
                  {"boundary", run.boundary_name()},
                  {"seed", run.seed},
                  {"input", run.input},
                  {"start_generation", run.start_generation}};
  if (run.fields.empty()) json["states"] = run.states;
  if (run.soup) json["soup"] = *run.soup;
  if (run.plane) json.update({{"corner", run.plane->corner}, {"background", run.plane->background}});
  if (!run.data.empty()) json["data"] = run.data;
  for (const Field& field : run.fields.empty() ? Fields{{"state", {FieldType::kUnsigned, 1}}} : run.fields) {
    json["fields"].push_back({{"name", field.name}, {"length", field.length}, {"dtype", field.type.code()}});
    if (field.range)
      json["fields"].back()["range"] = {static_cast<Index>(field.range->low), static_cast<Index>(field.range->high)};
  }
  if (run.replicas.empty()) return json;
  for (const io::StoredReplica& replica : run.stored_replicas()) {
    json["replicas"].push_back({{"seed", replica.seed}, {"parameters", io::json_of(replica.parameters)}});
    if (replica.soup) json["replicas"].back()["soup"] = *replica.soup;
  }
  return json;
}

std::string stored_header_text(const io::CheckpointReader& file) {
  const io::CheckpointHeader& header = file.header();
  StoredJson json = with_origin(file.path().string() + " is damaged", [&] { return stored_run_json(header.run); });
  json.update({{"generation", header.generation},
               {"steps", header.steps},
               {"population", header.totals.population},
               {"checksum", io::format_checksum(header.totals.checksum)},
               {"attempts", header.attempts}});
  return json.dump(-1, ' ', false, StoredJson::error_handler_t::replace);
}

/// The checksum of each part of a grid, by its number.
using PartSums = std::map<Index, std::uint64_t>;

std::uint64_t added_checksums(std::uint64_t a, std::uint64_t b) { return engine::combined({0, a}, {0, b}).checksum; }

/// Reads a box of whole parts.
PartSums sum_parts(const io::CheckpointReader& file, const io::CheckpointParts& parts, const Box& box,
                   Reporter& reporter, const TileSink& sink) {
  PartSums sums;
  for_each_band(box, file.header().run.format(), [&](const Box& band) {
    if (reporter.wants_interrupt()) throw Interrupted("the reading was interrupted");
    const Tile tile = file.read(band);
    parts.for_each(band, [&](Index part, const Box& cells) {
      sums[part] = added_checksums(sums[part], engine::totals_of(tile, cells.intersection(band)).checksum);
    });
    sink(tile);
  });
  return sums;
}

}  // namespace

struct CheckpointFile::State {
  std::filesystem::path path;
  std::string text;
  io::CheckpointHeader header;

  std::mutex lock;
  /// They are kept from the start, so that no other cells can pass for these. A file that has none gets them when it is
  /// verified whole.
  io::CheckpointParts parts;
  std::vector<std::uint64_t> checksums;

  void keep(const io::CheckpointReader& file, std::vector<std::uint64_t> found) {
    const std::uint64_t sum = std::accumulate(found.begin(), found.end(), std::uint64_t{0}, added_checksums);
    simulation::check_checksum(file, sum, header.totals.checksum);
    checksums = std::move(found);
  }

  void verify_whole_once(const io::CheckpointReader& file, Reporter& reporter) {
    const std::scoped_lock held(lock);
    if (!checksums.empty()) return;
    std::vector<std::uint64_t> found;
    for (const auto& [part, sum] : sum_parts(file, parts, parts.grid, reporter, [](const Tile& /*tile*/) {}))
      found.push_back(sum);
    keep(file, std::move(found));
  }

  void check_is_the_same(const io::CheckpointHeader& now) const {
    if (now.generation == header.generation && now.totals == header.totals && now.run.states == header.run.states &&
        now.run.grid.size == header.run.grid.size && now.run.fields == header.run.fields)
      return;
    throw InputError("{} has been replaced since it was opened at generation {}: open it again, for generation {}",
                     path.string(), header.generation, now.generation);
  }

  std::size_t field_named(const std::string& name) const {
    const Fields& fields = header.run.fields;
    const auto found = std::ranges::find(fields, name, &Field::name);
    if (fields.empty() ? name != "state" : found == fields.end())
      throw InputError("{} has no field {}", path.string(), in_quotes(name));
    return found - fields.begin();
  }
};

CheckpointFile::CheckpointFile(const std::filesystem::path& path) : state_(std::make_shared<State>()) {
  translating_errors(1, [&] {
    const io::CheckpointReader file(path);
    State& state = *state_;
    state.path = std::filesystem::absolute(path);
    state.text = stored_header_text(file);
    state.header = {.run = file.header().run, .generation = file.header().generation, .totals = file.header().totals};
    auto [parts, checksums] = file.read_parts();
    const bool has_parts = parts.size != parts.grid.size();
    state.parts = has_parts ? parts : io::CheckpointParts::of(state.header.run);
    if (has_parts) state.keep(file, std::move(checksums));
  });
}

std::string CheckpointFile::header() const { return state_->text; }

void CheckpointFile::read(const std::string& field, const std::array<Places, 3>& places, std::span<std::byte> values,
                          Reporter* reporter) const {
  State& state = *state_;
  const Fields& fields = state.header.run.fields;
  translating_errors(1, [&] {
    const std::size_t index = state.field_named(field);
    const simulation::Selection wanted(places, state.header.run.grid.size);
    const Index bytes = fields.empty() ? 1 : fields[index].bytes();
    if (std::ssize(values) % bytes != 0 || std::ssize(values) / bytes != wanted.cells())
      throw InputError("{} bytes are not {} cells of {} each", values.size(), wanted.cells(), bytes);
    const io::CheckpointReader file(state.path);
    state.check_is_the_same(file.header());
    state.verify_whole_once(file, or_silence(reporter));
    const auto gather = [&](const Tile& tile) { wanted.gather(tile, fields, index, values); };
    for (const Box& box : wanted.boxes_of(state.parts)) {
      for (const auto& [part, sum] : sum_parts(file, state.parts, box, or_silence(reporter), gather))
        simulation::check_checksum(file, sum, state.checksums[part]);
    }
  });
}

}  // namespace halocell::api
