#include "plan/sparse_layout.hpp"

#include <cmath>

namespace halocell {

void add_images(const Problem& problem, Box box, const Box& bounds, std::vector<Box>& images) {
  Box turns = Box::of_size({1, 1, 1});
  for (int axis = 0; axis < problem.ghost_axes(); ++axis) {
    if (!problem.wraps(axis)) continue;
    const Index size = problem.size[axis];
    if (box.extent(axis) >= size) {
      std::tie(box.low[axis], box.high[axis]) = std::tie(bounds.low[axis], bounds.high[axis]);
      continue;
    }
    while (box.high[axis] + (turns.low[axis] - 1) * size > bounds.low[axis]) --turns.low[axis];
    while (box.low[axis] + turns.high[axis] * size < bounds.high[axis]) ++turns.high[axis];
  }
  for_each_point(turns, [&](const Point& turn) {
    const Point shift{turn[kX] * problem.size[kX], turn[kY] * problem.size[kY], turn[kZ] * problem.size[kZ]};
    if (const Box part = box.shifted(shift).intersection(bounds); !part.empty()) images.push_back(part);
  });
}

SparseLayout::SparseLayout(const Plan& plan, const Box& owned)
    : plan_(plan),
      owned_(owned),
      spans_rows_(plan.storage().wraps_rows),
      packs_(!spans_rows_ && plan.problem().dimensions() == 2 && !plan.problem().replicas &&
             !plan.counts_generations() && plan.problem().rule->period() == 1),
      small_(plan.problem().dimensions() == kAxes ? Point{128, 8, 8} : Point{128, 32, 1}) {
  if (plan.problem().replicas) small_[kZ] = plan.problem().replica_depth();
}

Box SparseLayout::steppable(Box box) const {
  if (spans_rows_) std::tie(box.low[kX], box.high[kX]) = std::pair(owned_.low[kX], owned_.high[kX]);
  if (plan_.problem().replicas) {
    box.low[kZ] = round_down(box.low[kZ], small_[kZ]);
    box.high[kZ] = round_up(box.high[kZ], small_[kZ]);
  }
  return box.intersection(owned_);
}

Box SparseLayout::sample(std::uint64_t number, Index generations) const {
  // Multiples of these, modulo 1, fill a cube evenly.
  constexpr std::array kSteps{0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
  Box box;
  for (int axis = 0; axis < kAxes; ++axis) {
    const double share = std::fmod(static_cast<double>(number) * kSteps.at(axis), 1);
    box.low[axis] = owned_.low[axis] + round_down(static_cast<Index>(share * real(owned_.extent(axis))), small_[axis]);
    box.high[axis] = box.low[axis] + small_[axis];
  }
  return box.grown(plan_.problem().reach(generations)).intersection(owned_);
}

std::vector<Box> SparseLayout::reached_from(std::span<const Box> restless, Index generations) const {
  const Point reach = plan_.problem().reach(generations);
  std::vector<Box> boxes;
  boxes.reserve(restless.size());
  for (const Box& box : restless) add_images(plan_.problem(), box.grown(reach), owned_, boxes);
  for (Box& box : boxes) box = steppable(box);
  return boxes;
}

bool SparseLayout::nears_edge(const Box& restless, Index generations) const {
  return !owned_.contains(restless.grown(plan_.problem().reach(generations + plan_.halo_depth())));
}

// A shelf lies at the grid's corner, where no edge is in its way.
Arrangement SparseLayout::arrange(std::span<const Box> boxes, Index generations) const {
  constexpr Index kGpuShelfCells = 1 << 15;
  const Problem& problem = plan_.problem();
  const Point margin = plan_.margin(generations);
  const Index run = plan_.format().run_cells();
  const bool is_gpu = plan_.device().kind == DeviceKind::kCuda;
  const Index widest =
      std::min(is_gpu ? kGpuShelfCells : Index{plan_.config().block_size} * kWordBits, problem.size[kX]);
  const auto left_of = [&](const Box& box) { return (box.low[kX] - margin[kX]) & -run; };
  const auto width_of = [&](const Box& box) { return ((box.high[kX] + margin[kX] + run - 1) & -run) - left_of(box); };
  const Box live = problem.live_box();
  Arrangement arrangement;
  std::vector<Box> narrow;
  for (const Box& box : boxes) {
    if (packs_ && 2 * width_of(box) <= widest && live.contains(box.grown(margin))) {
      narrow.push_back(box);
    } else {
      arrangement.excerpts.push_back({plan_.place_part(box, generations, arrangement.bytes), {{box}}});
    }
  }
  std::ranges::sort(narrow, std::greater{}, [](const Box& box) { return box.extent(kY); });
  for (auto next = narrow.begin(); next != narrow.end();) {
    Excerpt& shelf = arrangement.excerpts.emplace_back();
    Box hull;
    const Index height = next->extent(kY);
    for (Index x = 0; next != narrow.end() && x + width_of(*next) <= widest; x += width_of(*next++)) {
      if (2 * next->extent(kY) < height) break;
      const Piece& piece = shelf.pieces.emplace_back(Piece{*next, {x - left_of(*next), margin[kY] - next->low[kY], 0}});
      hull = hull.hull(piece.box.shifted(piece.shift));
    }
    shelf.part = plan_.place_part(hull, generations, arrangement.bytes);
  }
  return arrangement;
}

std::optional<std::vector<Box>> SparseLayout::cut_to_fit(const Box& box, Index generations, Index bytes) const {
  std::vector<Box> pieces;
  for (std::vector<Box> waiting{steppable(box)}; !waiting.empty();) {
    Box piece = waiting.back();
    waiting.pop_back();
    Index needed = 0;
    plan_.place_part(piece, generations, needed);
    if (needed <= bytes) {
      pieces.push_back(piece);
      continue;
    }
    Point spans = piece.size();
    for (int axis = 0; axis < kAxes; ++axis)
      spans[axis] = (axis == kX && spans_rows_) || spans[axis] < 2 * small_[axis] ? 0 : spans[axis];
    const auto axis = static_cast<int>(std::ranges::max_element(spans) - spans.begin());
    if (spans[axis] == 0) return std::nullopt;
    waiting.emplace_back(piece).high[axis] = piece.low[axis] + round_down(spans[axis] / 2, small_[axis]);
    piece.low[axis] = waiting.back().high[axis];
    waiting.push_back(piece);
  }
  return pieces;
}

}  // namespace halocell
