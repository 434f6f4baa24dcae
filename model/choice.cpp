#include "model/choice.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "base/error.hpp"
#include "model/step_price.hpp"

namespace halocell::model {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

/// Whole passes on any device, about 1.4 times apart.
constexpr std::array<Index, 19> kDepths{1,   2,   4,   8,   16,  24,  32,   48,   64,  96,
                                        128, 192, 256, 384, 512, 768, 1024, 2048, 4096};

/// Those with the shortest cuts, and strips, which have the fewest neighbours.
std::vector<Point> promising_splits(const Job& job) {
  constexpr std::size_t kMost = 4;
  if (job.layout.split) return {*job.layout.split};
  const std::vector<Point> all = possible_splits(job.problem, job.placement.devices());
  std::vector<Point> splits = all;
  splits.resize(std::min(all.size(), kMost));
  const auto strips = std::ranges::find(all, 1, [](const Point& split) { return split[kX]; });
  if (strips - all.begin() >= std::ssize(splits) && strips != all.end()) splits.push_back(*strips);
  return splits;
}

/// A halo that the user did not ask for keeps within the next block, and within the memory that halocell promises.
bool is_modest(const Machine& machine, const Plan& plan, const Job& job, const RunWork& work) {
  if (job.layout.halo_depth || plan.halo_depth() == 1) return true;
  for (int axis = 0; axis < job.problem.dimensions(); ++axis) {
    if (plan.margin()[axis] > plan.partition().thinnest(axis)) return false;
  }
  return std::ranges::all_of(work.rounds.back().work.blocks, [&](const BlockWork& block) {
    const double bare = block.owned_cells * plan.format().planes * 2 / 8;
    return block.bytes <= bare * (1 + kSpareMemoryShare) + kSpareMemoryBytes &&
           fits(machine, job.placement, static_cast<Index>(block.bytes));
  });
}

/// Nothing for a layout that is out of bounds.
std::optional<double> price(const Machine& machine, const Job& job, const Layout& layout) {
  const Plan plan = plan_for(machine, {job.problem, layout, job.placement});
  const RunWork work = count_run(plan, job);
  if (!is_modest(machine, plan, job, work)) return std::nullopt;
  return price_steps(machine, work).seconds();
}

struct Choice {
  Layout layout;
  double seconds = kNever;
};

/// The time falls with the depth and then rises, but for small steps up and down on the way.
Choice best_depth(const Machine& machine, const Job& job, Layout layout) {
  if (job.layout.halo_depth) return {layout, price(machine, job, layout).value_or(kNever)};
  constexpr int kPatience = 3;
  constexpr double kWorthwhile = 0.998;  // A deeper halo takes memory, and makes a run slower to notice a stall.
  Choice best;
  int misses = 0;
  for (const auto* depth = kDepths.begin(); depth != kDepths.end() && misses < kPatience; ++depth) {
    layout.halo_depth = std::min(*depth, job.problem.steps);
    const std::optional<double> seconds = price(machine, job, layout);
    if (!seconds) break;
    if (*seconds < kWorthwhile * best.seconds) {
      best = {layout, *seconds};
      misses = 0;
    } else {
      ++misses;
    }
  }
  return best;
}

}  // namespace

Layout choose_layout(const Machine& machine, const Job& job) {
  const Plan usual = plan_for(machine, job);
  Choice best{job.layout};
  best.layout.split = usual.partition().split();
  best.layout.halo_depth = usual.halo_depth();
  best.layout.overlap = usual.overlap();
  if (job.problem.steps == 0) return best.layout;

  for (const Point& split : promising_splits(job)) {
    for (const bool overlap : {true, false}) {
      const bool open = !job.layout.overlap && job.placement.devices() > 1;
      if (!open && overlap != usual.overlap()) continue;
      Layout layout = job.layout;
      layout.split = split;
      layout.overlap = overlap;
      try {
        const Choice choice = best_depth(machine, job, layout);
        if (choice.seconds < best.seconds) best = choice;
      } catch (const InputError&) {
        // The user's halo depth does not suit this split. The usual one stands if it suits none.
      }
    }
  }
  return best.layout;
}

Index bytes_per_device(const Plan& plan) {
  // Blocks differ by a cell or a run at most, so the first two along each axis, or any few dozen, hold the largest.
  constexpr Index kMostBlocks = 32;
  const Point& split = plan.partition().split();
  const Index blocks = plan.partition().blocks();
  Index bytes = plan.block(std::min(split[kX] + 1, blocks - 1)).bytes();
  for (Index index = 0; index < std::min(blocks, kMostBlocks); ++index)
    bytes = std::max(bytes, plan.block(index).bytes());
  return bytes;
}

bool fits(const Machine& machine, const Placement& placement, Index bytes_per_device) {
  const auto blocks = static_cast<double>(machine.is_gpu() ? placement.slices : placement.devices_per_node());
  const auto ranks = static_cast<double>(machine.is_gpu() ? 1 : placement.ranks_per_node);
  return blocks * static_cast<double>(bytes_per_device) + ranks * kReserveBytes <= machine.memory_bytes;
}

}  // namespace halocell::model
