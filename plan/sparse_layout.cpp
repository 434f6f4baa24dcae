#include "plan/sparse_layout.hpp"

namespace halocell {
namespace {

bool is_on_gpu(const Plan& plan) { return plan.device().kind == DeviceKind::kCuda; }

/// By what Life takes.
double guessed_cell_seconds(const Plan& plan) {
  constexpr double kLifeGates = 8;
  const DeviceDescription& device = plan.device();
  const double life = (is_on_gpu(plan) ? 3e11 : device.kind == DeviceKind::kCpu ? 1e11 : 1e8) * device.processors;
  const CellFormat& format = plan.format();
  const double relative = format.whole_words ? (is_on_gpu(plan) ? 2.0 : 8.0) * real(format.cell_bits())
                                             : std::max(plan.gates().value_or(0) / kLifeGates, 1.0);
  return (device.kind == DeviceKind::kReference ? 1 : relative) / life;
}

}  // namespace

SparseLayout::SparseLayout(const Plan& plan, const Box& owned)
    : plan_(plan), owned_(owned), cell_seconds_(guessed_cell_seconds(plan)) {
  const Problem& problem = plan.problem();
  const Index most_tiles = is_on_gpu(plan) ? Index{1} << 16 : Index{1} << 18;
  is_whole_[kX] = plan.storage().wraps_rows || !plan.storage().needs_side_margins;
  const Index across = std::max<Index>(plan.format().run_cells(), plan.format().whole_words ? 32 : 64);
  tile_ = problem.dimensions() == kAxes ? Point{across, 8, 8} : Point{across, 32, 1};
  if (problem.replicas) tile_[kZ] = problem.replica_depth();
  origin_ = {round_down(owned.low[kX], across), owned.low[kY], owned.low[kZ]};
  for (;;) {
    for (int axis = 0; axis < kAxes; ++axis) tiles_[axis] = ceil_div(owned.high[axis] - origin_[axis], tile_[axis]);
    if (Box::of_size(tiles_).cells() <= most_tiles) break;
    int shortest = -1;
    for (int axis = 0; axis < problem.ghost_axes(); ++axis)
      shortest = tiles_[axis] > 1 && (shortest < 0 || tile_[axis] < tile_[shortest]) ? axis : shortest;
    tile_[shortest] *= 2;
  }
  trip_ = std::clamp(plan.config().fused_steps / 2.0, 0.5, is_on_gpu(plan) ? 4.0 : 3.0);
}

Box SparseLayout::tile_box(Index number) const {
  Box box{origin_, origin_};
  for (int axis = 0; axis < kAxes; number /= tiles_[axis++]) {
    box.low[axis] += number % tiles_[axis] * tile_[axis];
    box.high[axis] = box.low[axis] + tile_[axis];
  }
  return box.intersection(owned_);
}

Box SparseLayout::steppable(Box box) const {
  if (is_whole_[kX]) std::tie(box.low[kX], box.high[kX]) = std::pair(owned_.low[kX], owned_.high[kX]);
  if (plan_.problem().replicas) {
    box.low[kZ] = round_down(box.low[kZ], tile_[kZ]);
    box.high[kZ] = round_up(box.high[kZ], tile_[kZ]);
  }
  return Patch(box, plan_.format()).box().intersection(owned_);
}

std::vector<Box> SparseLayout::reached_from(const Box& restless, Index generations) const {
  const Problem& problem = plan_.problem();
  Box reached = restless.grown(problem.reach(generations));
  Box turns = Box::of_size({1, 1, 1});
  for (int axis = 0; axis < problem.ghost_axes(); ++axis) {
    if (!problem.wraps(axis)) continue;
    if (reached.extent(axis) >= problem.size[axis]) {
      std::tie(reached.low[axis], reached.high[axis]) = std::pair(0, problem.size[axis]);
    } else {
      std::tie(turns.low[axis], turns.high[axis]) = std::pair(-1, 2);
    }
  }
  std::vector<Box> boxes;
  for_each_point(turns, [&](const Point& turn) {
    const Point shift{turn[kX] * problem.size[kX], turn[kY] * problem.size[kY], turn[kZ] * problem.size[kZ]};
    if (const Box part = reached.shifted(shift).intersection(owned_); !part.empty()) boxes.push_back(steppable(part));
  });
  return boxes;
}

bool SparseLayout::nears_edge(const Box& restless, Index generations) const {
  return !owned_.contains(restless.grown(plan_.problem().reach(generations + plan_.halo_depth())));
}

double SparseLayout::gather(std::span<Box> boxes, Index generations, std::vector<Box>& result) const {
  constexpr double kFull = 0.9;
  Box hull;
  Index cells = 0;
  for (const Box& box : boxes) hull = hull.hull(box), cells += box.cells();
  const double whole = sparse_seconds(hull, generations);
  // Along the axis on which the boxes' corners are farthest apart.
  Box corners;
  for (const Box& box : boxes) corners = corners.hull({box.low, box.low + Point{1, 1, 1}});
  Point spans = corners.size();
  if (is_whole_[kX]) spans[kX] = 1;
  if (plan_.problem().replicas && spans[kZ] > 1) spans[kZ] = kLongestSide;
  const auto axis = static_cast<int>(std::ranges::max_element(spans) - spans.begin());
  const std::size_t before = result.size();
  if (spans[axis] > 1 && real(cells) < kFull * real(hull.cells())) {
    const Index middle = corners.low[axis] + corners.extent(axis) / 2;
    const auto second = std::ranges::partition(boxes, [&](const Box& box) { return box.low[axis] < middle; });
    double apart = gather(boxes.first(boxes.size() - second.size()), generations, result);
    apart += gather(second, generations, result);
    if (apart < whole) return apart;
  }
  result.resize(before);
  result.push_back(hull);
  return whole;
}

std::vector<Box> SparseLayout::gathered(std::vector<Box> boxes, Index generations) const {
  std::vector<Box> result;
  if (!boxes.empty()) gather(boxes, generations, result);
  return result;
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
      spans[axis] = is_whole_[axis] || spans[axis] < 2 * tile_[axis] ? 0 : spans[axis];
    const auto axis = static_cast<int>(std::ranges::max_element(spans) - spans.begin());
    if (spans[axis] == 0) return std::nullopt;
    waiting.emplace_back(piece).high[axis] = piece.low[axis] + round_down(spans[axis] / 2, tile_[axis]);
    piece.low[axis] = waiting.back().high[axis];
    waiting.push_back(piece);
  }
  return pieces;
}

double SparseLayout::dense_seconds(Index generations) const {
  return real(owned_.cells()) * (real(generations) + trip_) * cell_seconds_;
}

double SparseLayout::sparse_seconds(const Box& box, Index generations) const {
  // It is copied in twice and out once, and compared.
  constexpr double kTrips = 6;
  const Box stepped =
      steppable(box.grown(plan_.problem().reach(generations))).grown(plan_.problem().reach((generations + 1) / 2));
  // A host's vectors, and a GPU's warps, are not filled by less.
  const Index lanes = is_on_gpu(plan_) ? 4 : std::max(plan_.device().vector_bits / kWordBits, 1);
  const Index row =
      round_up(stepped.extent(kX), plan_.format().whole_words ? lanes : lanes * plan_.format().run_cells());
  const double passes = 2 + real(ceil_div(generations, plan_.config().fused_steps));
  return real(row * stepped.extent(kY) * stepped.extent(kZ)) * (real(generations) + kTrips * trip_) * cell_seconds_ +
         passes * (is_on_gpu(plan_) ? 2e-6 : 1e-6);
}

double SparseLayout::waiting_seconds() const {
  return (is_on_gpu(plan_) ? 150e-6 : 5e-6) + (plan_.partition().blocks() > 1 ? 30e-6 : 0);
}

}  // namespace halocell
