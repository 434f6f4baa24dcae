#include "plan/sparse_costs.hpp"

#include <cmath>

#include "plan/box_tree.hpp"

namespace halocell {
namespace {

/// For one cell in one generation. The other guesses are multiples of it.
double life_seconds(const DeviceDescription& device) {
  return 1 / ((device.kind == DeviceKind::kCuda ? 3e11 : 4e8 * std::max(device.vector_bits, 128)) * device.processors);
}

double guessed_trip_seconds(const Plan& plan) {
  return (plan.device().kind == DeviceKind::kCuda ? 4 : 3) * real(plan.format().cell_bits()) *
         life_seconds(plan.device());
}

double guessed_compute_seconds(const Plan& plan) {
  constexpr double kLifeGates = 8;
  const DeviceDescription& device = plan.device();
  if (device.kind == DeviceKind::kReference) return 1e-8 / device.processors;
  const bool is_gpu = device.kind == DeviceKind::kCuda;
  const KernelCost cost = plan.kernel().cost(plan);
  double gates = plan.gates().value_or(0) + (plan.problem().rule->is_random() ? (is_gpu ? 128 : 512) : 0);
  if (cost.field_gates) gates = kWordBits * *cost.field_gates;
  // A host's lanes look up one after another.
  if (cost.stream) gates += cost.stream->look_ups / cost.stream->words * (is_gpu ? 4 : device.vector_bits / 8);
  return std::max(gates / kLifeGates, 1.0) * life_seconds(device);
}

}  // namespace

SparseCosts::SparseCosts(const SparseLayout& layout, Index max_sweeps)
    : layout_(layout),
      plan_(layout.plan()),
      is_gpu_(plan_.device().kind == DeviceKind::kCuda),
      // A host keeps few in its caches from pass to pass, and needs as many as it has threads.
      stores_at_once_(is_gpu_ ? max_sweeps : std::min<Index>(max_sweeps, plan_.device().processors)),
      run_(plan_.format().whole_words ? 1 : plan_.format().run_cells()),
      row_grain_(is_gpu_ || layout.packs() || plan_.storage().fills_vectors
                     ? 1
                     : run_ * std::max(plan_.device().vector_bits / kWordBits, 1)),
      trip_seconds_(guessed_trip_seconds(plan_)),
      cell_seconds_(std::max(guessed_compute_seconds(plan_), trip_seconds_ / plan_.config().fused_steps)) {}

double SparseCosts::dense_seconds(Index generations) const {
  return real(layout_.owned().cells()) *
         (real(generations) * cell_seconds_ + (plan_.config().fused_steps > 1 ? trip_seconds_ : 0));
}

double SparseCosts::passes_in(Index generations) const {
  const Index fused = plan_.config().fused_steps;
  return real(is_gpu_ ? generations / fused + generations % fused : ceil_div(generations, fused));
}

SparseCosts::Prices SparseCosts::prices(Index spread, Index generations) const {
  // It is copied in and out, and looked at.
  constexpr double kTrips = 4;
  // Small boxes make short bands, which repeat more of their lead and fill a GPU less evenly.
  const double waste = is_gpu_ ? 1.6 : 1;
  const Index looked_ahead = plan_.problem().rule->is_random() ? 0 : std::min<Index>(generations, 2);
  const double own_passes = layout_.packs() ? 0 : passes_in(generations);
  return {.margin = plan_.problem().reach(2 * spread + generations),
          .fixed = 0.6e-6 + own_passes * (is_gpu_ ? 0.1e-6 : 0.5e-6),
          .row = is_gpu_ ? 0 : 5e-9 * plan_.format().planes,
          .cell = waste * real(generations + looked_ahead) * cell_seconds_ + kTrips * trip_seconds_};
}

double SparseCosts::seconds_of(const Box& box, const Prices& prices) const {
  const Point size = box.size() + prices.margin;
  const Index width = layout_.spans_rows() ? layout_.owned().extent(kX) : size[kX] + run_;
  const Index filled = row_grain_ == 1 ? width : round_up(width, row_grain_);
  return prices.fixed + real(size[kY] * size[kZ]) * (prices.row + real(filled) * prices.cell);
}

double SparseCosts::box_seconds(const Box& box, Index generations) const {
  return seconds_of(box, prices(0, generations));
}

double SparseCosts::launch_seconds(Index boxes, Index generations) const {
  const Index launches = layout_.packs() ? std::min<Index>(boxes, 1) : ceil_div(boxes, stores_at_once_);
  return is_gpu_ ? 4e-6 * real(launches) * passes_in(generations) : 0;
}

double SparseCosts::sparse_seconds(std::span<const Box> restless, Index generations) const {
  const Prices each = prices(generations, generations);
  double seconds = waiting_seconds() + launch_seconds(std::ssize(restless), generations);
  for (const Box& box : restless) seconds += seconds_of(box, each);
  return seconds;
}

double SparseCosts::microtile_seconds(std::span<const Box> restless, Index generations, const Point& size) const {
  // In steps: for it and its quiet neighbours to be loaded, and for it to be written back.
  constexpr double kLoading = 30;
  const double cell_seconds = 2 * cell_seconds_ * plan_.device().processors;
  double tiles = 0;
  for (const Box& box : restless) {
    tiles += (1 + real(box.extent(kX) - 1) / real(size[kX])) * std::max(real(box.extent(kY)) / real(size[kY]), 1.0) *
             real(box.extent(kZ));
  }
  return waiting_seconds() + tiles * (real(generations) + kLoading) * (4e-9 + real(size[kX] * size[kY]) * cell_seconds);
}

double SparseCosts::waiting_seconds() const {
  return (is_gpu_ ? 100e-6 : 5e-6) + (is_gpu_ ? 10e-6 : 3e-6) * std::log2(real(plan_.partition().blocks()));
}

std::vector<Box> SparseCosts::gathered(std::vector<Box> boxes, Index spread, Index generations) const {
  if (boxes.size() < 2) return boxes;
  const Prices each = prices(spread, generations);
  const BoxTree tree(std::move(boxes), {layout_.spans_rows(), false, false}, plan_.problem().replicas != nullptr,
                     2 * seconds_of(Box::of_size({1, 1, 1}), each),
                     [&](const Box& box) { return seconds_of(box, each); });
  BoxTree::Cover best = tree.cover(0);
  if (!is_gpu_ || layout_.packs()) return std::move(best.boxes);
  // Each launch has a cost of its own, so it may pay to do with fewer boxes than each alone would suggest.
  const auto seconds = [&](const BoxTree::Cover& cover) {
    return cover.cost + launch_seconds(std::ssize(cover.boxes), generations);
  };
  Index count = std::ssize(best.boxes);
  double penalty = each.fixed / 4;
  while (count > stores_at_once_) {
    BoxTree::Cover fewer = tree.cover(penalty *= 1.5);
    count = std::ssize(fewer.boxes);
    if (seconds(fewer) < seconds(best)) best = std::move(fewer);
  }
  return std::move(best.boxes);
}

}  // namespace halocell
