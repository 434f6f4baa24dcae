#include "simulation/window_values.hpp"

#include <fmt/ranges.h>

#include "simulation/arrays/stored_arrays.hpp"
#include "simulation/outputs/pictures.hpp"

namespace halocell::simulation {
namespace {

using engine::BoxValues;

/// Where a window's first cell lies on the grid.
Point window_origin(engine::Engine& engine) {
  const std::optional<LiveBox> live = engine.live_box();
  if (!live) return {};
  // An empty pattern's box is the grid's first cell, which has no room to grow and must show the background.
  if (live->box.low != Point{}) return live->box.low;
  const Problem& problem = engine.plan().problem();
  Point middle{};
  for (int axis = 0; axis < kAxes; ++axis) middle[axis] = problem.is_endless(axis) ? problem.size[axis] / 2 : 0;
  return middle;
}

std::vector<BoxValues> on_the_grid(std::vector<BoxValues> boxes, const Point& origin) {
  for (BoxValues& values : boxes) values.box = values.box.shifted(origin);
  return boxes;
}

/// Unless the block holds none of them.
void read_from_block(const Plan& plan, engine::Block& block, const engine::StoredArray& stored, const BoxValues& values,
                     engine::ArrayDevice& device) {
  const BoxValues part = values.within(engine::part_owned(plan.problem(), stored, block.owned()));
  if (part.box.empty()) return;
  stored.is_layer ? engine::read_layer(block, stored, part, device)
                  : engine::read_cells(plan, block, stored, part, device);
}

/// The block's rank reads the band, and every rank gets it.
void share_band(engine::Engine& engine, Index block, const WindowValues& window, const BoxValues& band,
                engine::ArrayDevice& host) {
  const comm::World& world = engine.world();
  const Index blocks_per_rank = std::ssize(engine.blocks());
  const int owner = comm::rank_of(block, blocks_per_rank);
  const kernel::NumberType type = window.stored.type();
  std::string bytes;
  if (owner == world.rank()) {
    bytes.resize(band.dense_bytes(type));
    read_from_block(engine.plan(), *engine.blocks()[block % blocks_per_rank], window.stored,
                    band.dense_at(bytes.data(), type), host);
  }
  bytes = world.broadcast(std::move(bytes), owner);
  void* values = bytes.data();
  if (window.device->is_gpu()) {
    values = window.device->room_to_stage(bytes.size());
    window.device->copy(values, bytes.data(), bytes.size());
  }
  window.device->convert(band.dense_at(values, type), band.array);
}

[[noreturn]] void refuse_value(const Problem& problem, const engine::StoredArray& stored, const engine::Misfit& misfit,
                               const Point& origin) {
  const kernel::NumberLimits limits = limits_of(*problem.rule, stored);
  throw InputError("{}[{}] cannot be {}: it takes {}", stored.field.name,
                   fmt::join(index_of(problem, stored, misfit.cell - origin, misfit.element), ", "), misfit.value,
                   limits.largest != 0 ? fmt::format("a {}, and none that is NaN or infinite", stored.field.type.name())
                                       : fmt::format("whole numbers from {} to {}", limits.low,
                                                     limits.is_u64 ? UINT64_MAX : limits.high));
}

/// Of a field, a rank looks only at what it owns.
void check_window(engine::Engine& engine, const WindowValues& window, const Point& origin) {
  const Problem& problem = engine.plan().problem();
  const kernel::NumberLimits limits = limits_of(*problem.rule, window.stored);
  const std::vector<Box> parts = window.stored.is_layer ? std::vector{problem.grid()} : engine.owned_boxes();
  for (const BoxValues& values : on_the_grid(window.boxes, origin)) {
    for (const Box& part : parts) {
      if (const auto misfit = window.device->find_misfit(values.within(part), limits))
        refuse_value(problem, window.stored, *misfit, origin);
    }
  }
}

void store_window(engine::Engine& engine, const WindowValues& window, const Point& origin) {
  for (const BoxValues& values : on_the_grid(window.boxes, origin)) {
    window.stored.is_layer ? engine.note_written_layer() : engine.note_written(values.box);
    for (const auto& block : engine.blocks()) {
      window.stored.is_layer
          ? engine::write_layer(engine.plan().problem(), *block, window.stored, values, *window.device)
          : engine::write_cells(engine.plan(), *block, window.stored, values, *window.device);
    }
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

void read_own_window(engine::Engine& engine, const WindowValues& window) {
  for (const BoxValues& values : on_the_grid(window.boxes, window_origin(engine))) {
    for (const auto& block : engine.blocks())
      read_from_block(engine.plan(), *block, window.stored, values, *window.device);
  }
}

void read_window(engine::Engine& engine, const WindowValues& window) {
  if (engine.world().size() == 1) return read_own_window(engine, window);
  const Partition& partition = engine.plan().partition();
  const auto host = engine::ArrayDevice::host_beside(*engine.blocks().front());
  for (const BoxValues& values : on_the_grid(window.boxes, window_origin(engine))) {
    for (const Index block : partition.blocks_meeting(values.box)) {
      engine::in_bands(values.within(partition.box(block)),
                       [&](const BoxValues& band) { share_band(engine, block, window, band, *host); });
    }
  }
}

void write_own_window(engine::Engine& engine, const WindowValues& window) {
  const Point origin = window_origin(engine);
  check_window(engine, window, origin);
  store_window(engine, window, origin);
}

void write_window(engine::Engine& engine, const WindowValues& window) {
  const Point origin = window_origin(engine);
  engine.world().agree([&] { check_window(engine, window, origin); });
  engine.world().agree([&] { store_window(engine, window, origin); });
}

}  // namespace halocell::simulation
