#include "plan/sparse_layout.hpp"

#include "plan/box_tree.hpp"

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

SparseLayout::SparseLayout(const Plan& plan, const Box& owned, Index max_sweeps)
    : plan_(plan),
      owned_(owned),
      // A host keeps few in its caches from pass to pass, and needs as many as it has threads.
      parts_at_once_(is_on_gpu(plan) ? max_sweeps : std::min<Index>(max_sweeps, plan.device().processors)),
      cell_seconds_(guessed_cell_seconds(plan)) {
  const Problem& problem = plan.problem();
  const Index most_tiles = is_on_gpu(plan) ? Index{1} << 16 : Index{1} << 18;
  is_whole_[kX] = plan.storage().wraps_rows || !plan.storage().needs_side_margins;
  const Index across = std::max<Index>(plan.format().run_cells(), plan.format().whole_words ? 32 : 64);
  tile_ = problem.dimensions() == kAxes ? Point{across, 8, 8} : Point{across, is_on_gpu(plan) ? 64 : 32, 1};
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

Box SparseLayout::tile_box(Index number, Index count) const {
  Box box{origin_, origin_};
  for (int axis = 0; axis < kAxes; number /= tiles_[axis++]) {
    box.low[axis] += number % tiles_[axis] * tile_[axis];
    box.high[axis] = box.low[axis] + (axis == kX ? count : 1) * tile_[axis];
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

std::vector<Box> images_within(const Problem& problem, Box box, const Box& bounds) {
  Box turns = Box::of_size({1, 1, 1});
  for (int axis = 0; axis < problem.ghost_axes(); ++axis) {
    if (!problem.wraps(axis)) continue;
    if (box.extent(axis) >= problem.size[axis])
      std::tie(box.low[axis], box.high[axis]) = std::pair(0, problem.size[axis]);
    turns.low[axis] = box.high[axis] > problem.size[axis] ? -1 : 0;
    turns.high[axis] = box.low[axis] < 0 ? 2 : 1;
  }
  std::vector<Box> images;
  for_each_point(turns, [&](const Point& turn) {
    const Point shift{turn[kX] * problem.size[kX], turn[kY] * problem.size[kY], turn[kZ] * problem.size[kZ]};
    if (const Box part = box.shifted(shift).intersection(bounds); !part.empty()) images.push_back(part);
  });
  return images;
}

std::vector<Box> SparseLayout::reached_from(const Box& restless, Index generations) const {
  std::vector<Box> boxes = images_within(plan_.problem(), restless.grown(plan_.problem().reach(generations)), owned_);
  for (Box& box : boxes) box = steppable(box);
  return boxes;
}

bool SparseLayout::nears_edge(const Box& restless, Index generations) const {
  return !owned_.contains(restless.grown(plan_.problem().reach(generations + plan_.halo_depth())));
}

std::vector<Box> SparseLayout::gathered(std::vector<Box> boxes, Index spread, Index generations) const {
  if (boxes.size() < 2) return boxes;
  const Point growth = plan_.problem().reach(spread);
  const double overhead = box_seconds({}, generations);
  const BoxTree tree(std::move(boxes), {is_whole_[kX], false, false}, plan_.problem().replicas != nullptr, 2 * overhead,
                     [&](const Box& box) { return box_seconds(box.grown(growth), generations); });
  // Each launch has a cost of its own, so it may pay to do with fewer boxes than each alone would suggest.
  BoxTree::Cover best = tree.cover(0);
  const auto seconds = [&](const BoxTree::Cover& cover) {
    return cover.cost + launch_seconds(std::ssize(cover.boxes), generations);
  };
  Index count = std::ssize(best.boxes);
  for (double penalty = overhead / 4; is_on_gpu(plan_) && count > parts_at_once_; penalty *= 1.5) {
    BoxTree::Cover fewer = tree.cover(penalty);
    count = std::ssize(fewer.boxes);
    if (seconds(fewer) < seconds(best)) best = std::move(fewer);
  }
  return best.boxes;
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

double SparseLayout::passes_in(Index generations) const {
  const Index fused = plan_.config().fused_steps;
  return real(is_on_gpu(plan_) ? generations / fused + generations % fused : ceil_div(generations, fused));
}

double SparseLayout::box_seconds(const Box& box, Index generations) const {
  // It is copied in twice and out once, and compared.
  constexpr double kTrips = 6;
  const double overhead = (2 + passes_in(generations)) * (is_on_gpu(plan_) ? 0.2e-6 : 1e-6);
  if (box.empty()) return overhead;
  const Box stepped = steppable(box).grown(plan_.problem().reach((generations + 1) / 2));
  // A host's vectors are not filled by less.
  const Index lanes = is_on_gpu(plan_) ? 1 : std::max(plan_.device().vector_bits / kWordBits, 1);
  const Index run = plan_.format().whole_words ? 1 : plan_.format().run_cells();
  const Index row = round_up(stepped.extent(kX) + run, lanes * run);
  return real(row * stepped.extent(kY) * stepped.extent(kZ)) * (real(generations) + kTrips * trip_) * cell_seconds_ +
         overhead;
}

double SparseLayout::launch_seconds(Index boxes, Index generations) const {
  return is_on_gpu(plan_) ? 4e-6 * real(ceil_div(boxes, parts_at_once_)) * passes_in(generations) : 0;
}

double SparseLayout::sparse_seconds(std::span<const Box> restless, Index generations) const {
  const Point growth = plan_.problem().reach(generations);
  double seconds = waiting_seconds() + launch_seconds(std::ssize(restless), generations);
  for (const Box& box : restless) seconds += box_seconds(box.grown(growth), generations);
  return seconds;
}

double SparseLayout::waiting_seconds() const {
  return (is_on_gpu(plan_) ? 150e-6 : 5e-6) + (plan_.partition().blocks() > 1 ? 30e-6 : 0);
}

}  // namespace halocell
