// The part of Engine that follows an unbounded pattern within its grid.
#include "base/error.hpp"
#include "engine/engine.hpp"

namespace halocell::engine {
namespace {

Box hull_over_ranks(const Box& mine, const comm::World& world) {
  Box hull;
  for (const std::vector<Box>& boxes : world.all_gather_values(std::vector{mine})) hull = hull.hull(boxes.front());
  return hull;
}

/// Collective. The devices count, so no cell goes to the host.
bool is_all_zero(const Engine& engine, const Box& box) {
  std::array<std::uint64_t, sizeof(kernel::Totals) / sizeof(std::uint64_t)> sums{};
  for (const auto& block : engine.blocks()) {
    const Box part = box.intersection(block->owned());
    if (part.empty()) continue;
    block->access().start_totals(block->cells(), part, false, 0, false);
    block->access().finish_totals(sums);
  }
  return engine.world().all(sums.front() == 0);
}

Box from_rim_to_rim(const Problem& problem, Box box) {
  if (const std::optional<Rim>& rim = problem.plane->rim; rim && !box.empty())
    std::tie(box.low[rim->axis], box.high[rim->axis]) = std::pair(0, rim->size);
  return box;
}

}  // namespace

void Engine::for_each_own_tile(const Box& box, const TileSink& sink) {
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    for_each_band(box.intersection(blocks_[i]->owned()), plan_.problem().format(),
                  [&](const Box& band) { sink(read(i, band)); });
  }
}

// No signal reaches the grid's first cell.
State Engine::background() {
  const Box first = Box::of_size({1, 1, 1});
  if (plan_.fields() != nullptr) {
    const bool is_empty = differing_within(first, 0).empty();
    world_.agree([&] {
      if (is_empty) return;
      throw InputError("empty space does not stay at 0 under {}, so a pattern cannot be unbounded: give --size",
                       plan_.problem().rule->name());
    });
    return 0;
  }
  State state = 0;
  for_each_own_tile(first, [&](const Tile& tile) { state = tile.at(0, 0); });
  return static_cast<State>(world_.max(state));
}

Box Engine::differing_within(const Box& box, State background) {
  Box found;
  for_each_own_tile(box, [&](Tile tile) {
    tile.swap_with_zero(background);
    found = found.hull(tile.live_box());
  });
  return hull_over_ranks(found, world_);
}

// From each side inwards, in ever thicker slabs, and by halves through the first that is not empty. A pattern that was
// found a few steps ago costs only its rim.
Box Engine::narrowed(Box box, State background) {
  constexpr Index kQuicklyReadWords = 1 << 14;
  constexpr Index kThinnest = 16;
  for (int side = 0; side < 2 * plan_.problem().dimensions(); ++side) {
    if (Patch(box, plan_.problem().format().plain()).words() <= kQuicklyReadWords)
      return differing_within(box, background);
    const int axis = side / 2;
    const bool from_below = side % 2 == 0;
    Box found;
    Index thickness = kThinnest;
    for (bool is_near = false; found.empty() && !box.empty();) {
      Box slab = box;
      if (from_below) slab.high[axis] = std::min(box.low[axis] + thickness, box.high[axis]);
      if (!from_below) slab.low[axis] = std::max(box.high[axis] - thickness, box.low[axis]);
      if (background != 0 || !is_all_zero(*this, slab)) {
        is_near = background == 0;
        if (is_near && thickness > kThinnest) {
          thickness /= 2;
          continue;
        }
        found = differing_within(slab, background);
      }
      if (from_below) box.low[axis] = found.empty() ? slab.high[axis] : found.low[axis];
      if (!from_below) box.high[axis] = found.empty() ? slab.low[axis] : found.high[axis];
      thickness = is_near ? std::max(thickness / 2, kThinnest) : thickness * (background == 0 ? 4 : 2);
    }
    if (box.empty()) return {};
  }
  return box;
}

void Engine::note_growth(Index generations, const std::optional<Box>& changing) {
  if (!plan_.problem().plane || may_differ_.empty()) return;
  const Box reached = may_differ_.grown(plan_.problem().reach(generations));
  may_differ_ = changing ? reached.intersection(may_differ_.hull(*changing)) : reached;
}

Index Engine::room_left() const {
  const Problem& problem = plan_.problem();
  Index cells = kLongestSide;
  for (int axis = 0; axis < problem.dimensions() && !may_differ_.empty(); ++axis) {
    if (problem.is_endless(axis))
      cells = std::min({cells, may_differ_.low[axis], problem.size[axis] - may_differ_.high[axis]});
  }
  // One generation's reach stays empty.
  return static_cast<Index>(-world_.max(-real(cells))) / std::max(problem.rule->reach(), 1) - 1;
}

std::optional<LiveBox> Engine::live_box() {
  const Problem& problem = plan_.problem();
  if (!problem.plane || !world_.any(!live_)) return live_;
  const State around = background();
  const Box bound = hull_over_ranks(from_rim_to_rim(problem, may_differ_).intersection(problem.grid()), world_);
  may_differ_ = bound.empty() ? Box{} : narrowed(bound, around);
  const Box box = from_rim_to_rim(problem, may_differ_.empty() ? Box::of_size({1, 1, 1}) : may_differ_);
  Point corner = problem.plane->corner + box.low;
  for (int axis = 0; axis < kAxes && may_differ_.empty(); ++axis) {
    if (problem.is_endless(axis)) corner[axis] = 0;
  }
  return live_ = LiveBox{box, {corner, around, problem.plane->rim}};
}

}  // namespace halocell::engine
