#include "plan/layout.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "plan/kernel_family.hpp"

namespace halocell {
namespace {

bool fits(const Point& split, const Problem& problem) {
  const Point most{problem.size[kX], problem.size[kY], problem.replicas ? problem.replica_count() : problem.size[kZ]};
  return Box::of_size(most).contains(Box::of_size(split));
}

std::vector<Index> divisors(Index number) {
  std::vector<Index> found;
  for (Index d = 1; d * d <= number; ++d) {
    if (number % d == 0) found.push_back(d);
    if (number % d == 0 && d * d != number) found.push_back(number / d);
  }
  std::ranges::sort(found);
  return found;
}

/// The cells on a block's cut faces. A cut through rows weighs more, as its halo is stored, sent and
/// computed in whole runs, and read with a stride. A face of whole slices lies in one piece, so it weighs least.
/// A cut between replicas is free.
double cut_cost(const Point& split, const Problem& problem) {
  const Point& size = problem.size;
  constexpr std::array kWeights{8.0, 1.0, 0.75};
  double cost = 0;
  for (int axis = 0; axis < (problem.replicas ? kZ : kAxes); ++axis) {
    if (split[axis] > 1) cost += kWeights[axis] * static_cast<double>(split[axis]) / static_cast<double>(size[axis]);
  }
  return cost;
}

void check_split(const Problem& problem, const Point& split, Index blocks) {
  const std::string name = format_split(split, problem);
  if (!fits(split, problem)) {
    throw InputError("split {} has more blocks along an axis than the {} grid has cells", name,
                     fmt::join(problem.along_axes(problem.size, problem.replica_depth()), "x"));
  }
  if (Box::of_size(split).cells() != blocks) {
    throw InputError("split {} makes {}, but each device takes one, and this run has {} over all its ranks", name,
                     counted(Box::of_size(split).cells(), "block"), counted(blocks, "device"));
  }
}

/// Roughly, in cells of Life. A bit of a field that goes through memory costs about four.
double cell_cost(const Problem& problem, const KernelConfig& config, const CellFormat& format,
                 const DeviceDescription& device) {
  if (format.whole_words) return 4 * real(format.cell_bits()) / config.fused_steps;
  if (device.kind != DeviceKind::kCuda) return 1;
  return !problem.rule->chances().empty() ? 16 : problem.dimensions() == kAxes ? 4 : 1;
}

/// Roughly the cells of Life that a device could update in the fixed time of one exchange.
double exchange_cost_in_cells(const DeviceDescription& device, bool sends_messages, Index rows, int dimensions) {
  // Both ends of each row miss the caches. A GPU has enough rows for that to count only in three dimensions.
  const double miss_seconds = device.kind == DeviceKind::kCpu                           ? 100e-9
                              : device.kind == DeviceKind::kCuda && dimensions == kAxes ? 40e-9
                                                                                        : 0;
  const double cells_per_processor_second = device.kind == DeviceKind::kCuda  ? 3e11
                                            : device.kind == DeviceKind::kCpu ? 1e11
                                                                              : 1e8;
  return cells_per_processor_second * device.processors *
         ((sends_messages ? 30e-6 : 10e-6) + miss_seconds / device.processors * static_cast<double>(rows));
}

}  // namespace

std::vector<Point> possible_splits(const Problem& problem, Index blocks) {
  std::vector<Point> splits;
  for (const Index across : divisors(blocks)) {
    for (const Index down : divisors(blocks / across)) {
      const Point split{across, down, blocks / across / down};
      if (fits(split, problem)) splits.push_back(split);
    }
  }
  std::ranges::stable_sort(splits, {}, [&](const Point& split) { return cut_cost(split, problem); });
  return splits;
}

Point choose_split(const Problem& problem, const Layout& layout) {
  if (layout.split) {
    check_split(problem, *layout.split, layout.blocks);
    return *layout.split;
  }
  const std::vector<Point> splits = possible_splits(problem, layout.blocks);
  if (splits.empty()) {
    throw InputError("a grid of {} is too small to cut into {} blocks: use fewer ranks or devices",
                     format_extents(problem.replica_size(), problem.dimensions()), layout.blocks);
  }
  return splits.front();
}

Index choose_halo_depth(const Problem& problem, const Layout& layout, const Partition& partition,
                        const KernelConfig& config, const CellFormat& format, const DeviceDescription& device,
                        const KernelStorage& storage) {
  Index thinnest = kLongestSide;
  double redundant_cells = 0;  // In each generation, for each generation of depth.
  const Box block = partition.largest();
  for (int axis = 0; axis < problem.ghost_axes(); ++axis) {
    thinnest = std::min(thinnest, partition.thinnest(axis));
    redundant_cells += static_cast<double>(block.cells()) / static_cast<double>(block.extent(axis));
  }
  if (partition.most_halo_pieces(problem.reach(1)) > kMaxHaloPieces) {
    throw InputError("blocks only {} thick are too thin for a rule that reaches {}: a halo would have over {} pieces",
                     counted(thinnest, "cell"), problem.rule->reach(), kMaxHaloPieces);
  }
  if (const std::optional<Index> depth = layout.halo_depth) {
    if (*depth < 1 || *depth > kDeepestHalo) {
      throw InputError("halo depth must be from 1 to {}, not {}", kDeepestHalo, *depth);
    }
    if (partition.most_halo_pieces(problem.reach(*depth)) > kMaxHaloPieces) {
      throw InputError("halo depth {} is too deep for blocks only {} thick: a halo would have over {} pieces", *depth,
                       counted(thinnest, "cell"), kMaxHaloPieces);
    }
    return *depth;
  }
  // Redundant work grows with the depth and the exchanges' fixed cost falls: the sum is least where they are equal.
  const Index reach = problem.rule->reach();
  const bool has_side_halos = storage.needs_side_margins && (!problem.is_dead(kX) || partition.split()[kX] > 1);
  const Index sideways_rows = has_side_halos ? block.cells() / block.extent(kX) : 0;
  const auto cell_bits = static_cast<double>(format.cell_bits());
  const double balance =
      std::sqrt(exchange_cost_in_cells(device, partition.blocks() > 1, sideways_rows, problem.dimensions()) /
                (cell_cost(problem, config, format, device) * redundant_cells * static_cast<double>(reach)));
  // A margin takes two ghost cells along an axis for each generation, and with a shell and messages ten.
  const bool large = static_cast<double>(block.cells()) * cell_bits / 4 > kSpareMemoryBytes;
  const Index cells_per_ghost = large && partition.blocks() > 1 ? 160 : 32;
  // Blocks that fit in a GPU's tiles are too small for their memory to matter.
  const Index wanted = std::min({static_cast<Index>(balance), kDeepestChosenHalo,
                                 thinnest / ((storage.stays_on_chip ? 1 : cells_per_ghost) * reach)});
  const Index whole_passes = std::max<Index>(round_down(wanted, config.fused_steps), config.fused_steps);
  return std::clamp<Index>(thinnest / reach, 1, whole_passes);
}

}  // namespace halocell
