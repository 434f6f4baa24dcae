#include "model/automaton/choice.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <set>
#include <span>

#include "base/error.hpp"
#include "model/automaton/step_estimate.hpp"
#include "plan/memory.hpp"

namespace halocell::model {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

/// Whole passes on any device, about 1.4 times apart.
constexpr std::array<Index, 19> kDepths{1,   2,   4,   8,   16,  24,  32,   48,   64,  96,
                                        128, 192, 256, 384, 512, 768, 1024, 2048, 4096};

/// The surface that a node's blocks turn to other nodes, over their volume. On one node, that of a block.
double outer_surface(const Job& job, const Point& split) {
  auto blocks = static_cast<double>(job.placement.nodes() > 1 ? job.placement.devices_per_node() : 1);
  double faces = 0;
  for (int axis = 0; axis < kAxes; ++axis) {
    const double share = std::clamp(blocks, 1.0, static_cast<double>(split[axis])) / static_cast<double>(split[axis]);
    if (share < 1) faces += 1 / (share * static_cast<double>(job.problem.size[axis]));
    blocks /= static_cast<double>(split[axis]);
  }
  return faces;
}

/// Those with the cheapest cuts; slabs of the shell, which have the fewest neighbours; and those that send least
/// through a port.
std::vector<Point> promising_splits(const Job& job) {
  constexpr std::size_t kMaxOfAKind = 4;
  if (job.layout.split) return {*job.layout.split};
  std::vector<Point> all = possible_splits(job.problem, job.placement.devices());
  if (all.size() <= 2 * kMaxOfAKind) return all;
  std::vector<Point> splits;
  const auto add = [&](const Point& split) {
    if (std::ranges::count(splits, split) == 0) splits.push_back(split);
  };
  const std::span first_few = std::span(all).first(kMaxOfAKind);
  std::ranges::for_each(first_few, add);
  const auto shell = std::ranges::find(all, 1, [](const Point& split) { return split[kX]; });
  if (shell != all.end()) add(*shell);
  std::ranges::stable_sort(all, {}, [&](const Point& split) { return outer_surface(job, split); });
  std::ranges::for_each(first_few, add);
  return splits;
}

/// A halo that the user did not ask for keeps within the next block, and within the memory that halocell promises.
bool is_modest(const Machine& machine, const Plan& plan, const Job& job, const RunWork& work) {
  if (job.layout.halo_depth || plan.halo_depth() == 1) return true;
  for (int axis = 0; axis < job.problem.dimensions(); ++axis) {
    if (plan.margin()[axis] > plan.partition().thinnest(axis)) return false;
  }
  // However thin the halo, a row has a ghost run at each end, which is a large part of a replica.
  const Index ghost_cells = job.problem.replicas ? 2 * plan.format().run_cells() : 0;
  const double share =
      kSpareMemoryShare + static_cast<double>(ghost_cells) / static_cast<double>(plan.partition().thinnest(kX));
  return std::ranges::all_of(work.rounds.back().work.blocks, [&](const BlockWork& block) {
    const double bare = block.owned_cells * static_cast<double>(plan.format().cell_bits()) * 2 / 8;
    const auto has_room_for = [&](double bytes) { return fits(machine, job.placement, static_cast<Index>(bytes)); };
    // Where no halo is thin enough to help, the forecast is of a run as it would be with more memory.
    return block.bytes <= bare * (1 + share) + kSpareMemoryBytes && (has_room_for(block.bytes) || !has_room_for(bare));
  });
}

/// Nothing for a layout that is out of bounds.
std::optional<double> estimate(const Machine& machine, const Job& job, const Layout& layout) {
  const Plan plan = plan_for(machine, {job.problem, layout, job.placement});
  const RunWork work = count_run(plan, job);
  if (!is_modest(machine, plan, job, work)) return std::nullopt;
  return estimate_steps(machine, work).seconds();
}

struct Choice {
  Layout layout;
  double seconds = kNever;
};

/// Takes the depth if it is quicker. Gives its time, or nothing if it is out of bounds.
std::optional<double> try_depth(const Machine& machine, const Job& job, Index depth, Choice& best) {
  constexpr double kWorthwhile = 0.998;  // A deeper halo takes memory, and makes a run slower to notice a stall.
  Layout layout = best.layout;
  layout.halo_depth =
      std::min({depth, job.problem.steps, job.overheads.stats_every > 0 ? job.overheads.stats_every : depth});
  const std::optional<double> seconds = estimate(machine, job, layout);
  if (seconds && *seconds < kWorthwhile * best.seconds) best = {layout, *seconds};
  return seconds;
}

/// The time falls with the depth and then rises, but for small steps up and down on the way.
Choice best_depth(const Machine& machine, const Job& job, const Layout& layout) {
  if (job.layout.halo_depth) return {layout, estimate(machine, job, layout).value_or(kNever)};
  constexpr int kPatience = 4;
  Choice best{layout};
  int misses = 0;
  for (const auto* depth = kDepths.begin(); depth != kDepths.end() && misses < kPatience; ++depth) {
    if (!try_depth(machine, job, *depth, best)) break;
    misses = best.layout.halo_depth == *depth ? 0 : misses + 1;
  }
  return best;
}

/// The best depth may lie between two of kDepths, above all where memory cut the search short.
void refine_depth(const Machine& machine, const Job& job, Choice& best) {
  const Index coarse = *best.layout.halo_depth;
  if (job.layout.halo_depth || coarse < 32 || coarse >= kDeepestHalo / 2) return;
  for (const Index eighths : {7, 9, 10}) try_depth(machine, job, round_up(coarse * eighths / 8, 8), best);
  // A short last round still exchanges a whole halo, so a few rounds are best made even.
  const Index steps = job.problem.steps;
  const Index even = round_up(ceil_div(steps, ceil_div(steps, *best.layout.halo_depth)), 8);
  if (even < *best.layout.halo_depth) try_depth(machine, job, even, best);
}

}  // namespace

Layout choose_layout(const Machine& machine, const Job& job) {
  constexpr double kClearlyQuicker = 0.995;  // A near tie goes to the cheaper cuts, which come first.
  constexpr double kWithinReach = 1.1;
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
        Choice choice = best_depth(machine, job, layout);
        if (choice.seconds < kWithinReach * best.seconds) refine_depth(machine, job, choice);
        if (choice.seconds < kClearlyQuicker * best.seconds) best = choice;
      } catch (const InputError&) {
        // The user's halo depth does not suit this split. The usual one stands if it suits none.
      }
    }
  }
  return best.layout;
}

bool fits(const Machine& machine, const Placement& placement, Index bytes_per_device) {
  const auto blocks = static_cast<double>(machine.is_gpu() ? placement.slices : placement.devices_per_node());
  const auto ranks = static_cast<double>(machine.is_gpu() ? 1 : placement.ranks_per_node);
  return blocks * static_cast<double>(bytes_per_device) + ranks * kReserveBytes <= machine.memory_bytes;
}

}  // namespace halocell::model
