#include "simulation/window_values.hpp"

#include "base/sourced.hpp"
#include "base/text.hpp"
#include "plan/field_tile.hpp"
#include "simulation/outputs/pictures.hpp"

namespace halocell::simulation {
namespace {

constexpr FieldType kByte{FieldType::kUnsigned, 1};

Fields fields_or_state(const Problem& problem) {
  Fields fields = fields_of(*problem.rule);
  if (fields.empty()) fields.push_back({"state", kByte});
  return fields;
}

std::size_t checked_field(const Problem& problem, const FieldWindow& window) {
  const Fields fields = fields_or_state(problem);
  const auto field = std::ranges::find(fields, window.field, &Field::name);
  if (field == fields.end()) {
    throw InputError("{} has no field {}, only: {}", problem.rule->name(), in_quotes(window.field), describe(fields));
  }
  if (const FieldType type = field->type.kind == FieldType::kBool ? kByte : field->type; type != window.type) {
    throw InputError("the values of {} pass as {}, not as {}", field->name, type.name(), window.type.name());
  }
  if (window.box.empty() || !problem.grid().contains(window.box)) {
    throw InputError("the window does not lie within the grid of {}",
                     format_extents(problem.size, problem.dimensions()));
  }
  if (window.box.cells() > kMaxWindowBytes / field->bytes()) {
    throw InputError("a window may hold at most {}", format_bytes(kMaxWindowBytes));
  }
  return field - fields.begin();
}

void check_values(const Problem& problem, const Field& field, const Box& box, std::span<const std::byte> values) {
  if (std::ssize(values) != box.cells() * field.bytes()) {
    throw InputError("the window takes {} values, not {}", box.cells() * field.elements(),
                     values.size() / field.type.bytes);
  }
  if (problem.has_fields() && field.type.kind != FieldType::kBool) return;
  const int states = problem.has_fields() ? 2 : problem.rule->states();
  if (const int highest = std::to_integer<int>(std::ranges::max(values)); highest >= states) {
    throw InputError("{} goes up to {}, and cannot be {}", field.name, states - 1, highest);
  }
}

}  // namespace

Tile tile_on_every_rank(engine::Engine& engine, const Box& band) {
  std::string bytes;
  look_on_root(engine, [&](const Scene& scene) {
    const Tile tile = scene.source(band);
    bytes.assign(reinterpret_cast<const char*>(tile.words().data()), tile.words().size_bytes());
  });
  Tile tile(band, engine.plan().problem().format());
  std::ranges::copy(engine.world().broadcast(std::move(bytes)), reinterpret_cast<char*>(tile.words().data()));
  return tile;
}

std::vector<std::byte> read_window(engine::Engine& engine, const FieldWindow& window) {
  const Problem problem = scene_of(engine.plan().problem(), engine.live_box(), {}).problem;
  const Fields fields = fields_or_state(problem);
  std::size_t field = 0;
  engine.world().agree([&] { field = checked_field(problem, window); });
  const Index stride = fields[field].bytes();
  std::vector<std::byte> values(window.box.cells() * stride);
  for_each_band(window.box, problem.format(), [&](const Box& band) {
    const Tile tile = tile_on_every_rank(engine, band);
    std::byte* to = values.data() + window.box.index_of(band.low) * stride;
    if (problem.has_fields()) return read_field(tile, fields, field, {to, stride});
    for_each_row(band, [&](Index y, Index z) {
      tile.read_row(y, z,
                    std::span(reinterpret_cast<State*>(to + band.index_of({band.low[kX], y, z})), band.extent(kX)));
    });
  });
  return values;
}

void write_window(engine::Engine& engine, const FieldWindow& window, std::span<const std::byte> values) {
  const std::optional<LiveBox> live = engine.live_box();
  const Problem problem = scene_of(engine.plan().problem(), live, {}).problem;
  const Fields fields = fields_or_state(problem);
  std::size_t field = 0;
  engine.world().agree([&] {
    field = checked_field(problem, window);
    check_values(problem, fields[field], window.box, values);
  });
  const Index stride = fields[field].bytes();
  const auto put_values = [&](Tile& tile) {
    const Box& band = tile.box();
    const std::byte* from = values.data() + window.box.index_of(band.low) * stride;
    if (problem.has_fields()) return write_field(tile, fields, field, {from, stride});
    for_each_row(band, [&](Index y, Index z) {
      tile.write_row(
          y, z, std::span(reinterpret_cast<const State*>(from + band.index_of({band.low[kX], y, z})), band.extent(kX)));
    });
  };
  if (const FieldRule* rule = as_field_rule(*problem.rule)) {
    engine.world().agree([&] {
      for_each_band(window.box, problem.format(), [&](const Box& band) {
        Tile tile(band, problem.format());
        put_values(tile);
        with_origin("the window", [&] { check_fields(tile, *rule); });
      });
    });
  }
  // A write changes the live box, by which tiles are read.
  std::vector<Tile> held;
  for_each_band(window.box, problem.format(), [&](const Box& band) {
    Tile tile = fields.size() > 1 ? tile_on_every_rank(engine, band) : Tile(band, problem.format());
    put_values(tile);
    live ? held.push_back(tile.shifted(live->box.low)) : engine.write(tile);
  });
  for (const Tile& tile : held) engine.write(tile);
}

}  // namespace halocell::simulation
