#include "model/automaton/sweep_design.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>

#include "model/automaton/choice.hpp"
#include "model/automaton/step_estimate.hpp"

namespace halocell::model {
namespace {

/// The standard's distributions differ between libraries, and its engines do not.
class SweepDraws {
 public:
  explicit SweepDraws(std::uint64_t seed) : engine_(seed) {}

  double share() { return std::ldexp(static_cast<double>(engine_() >> 11), -53); }
  bool one_in(unsigned count) { return engine_() % count == 0; }

  template <class List>
  auto from(const List& list) {
    return list[engine_() % list.size()];
  }

 private:
  std::mt19937_64 engine_;
};

/// About as many cells as the rectangle has, in the rule's dimensions.
Point reshaped(const Point& rectangle, const Rule& rule) {
  Point size = rectangle;
  if (rule.dimensions() == 1) size = {rectangle[kX] * rectangle[kY], 1, 1};
  if (rule.dimensions() == 3) {
    const auto thinner = [](Index side) { return std::llround(std::pow(side, 2.0 / 3)); };
    size = {thinner(rectangle[kX]), thinner(rectangle[kY]), std::llround(std::cbrt(rectangle[kX] * rectangle[kY]))};
  }
  for (int axis = 0; axis < rule.dimensions(); ++axis) size[axis] = round_up(size[axis], rule.period());
  return size;
}

Point draw_size(const SweepDesign& design, double side, SweepDraws& draws) {
  constexpr Index kLongestRun = 128;
  const double stretch = std::exp2(1.5 * draws.share() - 0.75);
  const bool round = draws.one_in(2);
  Point size{std::llround(side * stretch), std::llround(side / stretch), 1};
  for (const int axis : {kX, kY}) {
    size[axis] = std::clamp(size[axis], design.shortest_side, design.longest_side);
    if (round && design.usual) size[axis] = Index{1} << std::lround(std::log2(size[axis]));
  }
  if (!design.usual) size = {round ? round_up(size[kX], kLongestRun) : size[kX], size[kY] | 1, 1};
  return size;
}

Layout draw_layout(const SweepDesign& design, const Job& job, SweepDraws& draws) {
  constexpr std::array<Index, 14> kHaloDepths{0, 0, 0, 0, 1, 2, 4, 8, 12, 16, 24, 32, 64, 128};
  const std::vector<Point> splits = possible_splits(job.problem, job.placement.devices());
  Layout layout{.split = draws.one_in(design.usual ? 3 : 1) ? draws.from(splits) : splits.front(),
                .overlap = !draws.one_in(4)};
  Index deepest = kDeepestHalo;
  for (int axis = 0; axis < job.problem.dimensions(); ++axis) {
    deepest = std::min(deepest, job.problem.size[axis] / (*layout.split)[axis] / job.problem.rule->reach());
  }
  if (const Index depth = draws.from(kHaloDepths); depth > 0 && depth <= deepest) layout.halo_depth = depth;
  return layout;
}

}  // namespace

std::vector<SweepJob> design_sweep(const Machine& machine, const SweepDesign& design) {
  SweepDraws draws(design.seed);
  const double start = draws.share();
  std::vector<SweepJob> jobs;
  for (std::size_t i = 0; i < design.count; ++i) {
    const Allocation& allocation = design.allocations[i % design.allocations.size()];
    Job job;
    job.placement = place(machine, allocation);
    job.problem.rule = draws.from(design.rules);
    if (draws.one_in(5)) job.problem.boundaries = all_axes(Boundary::kDead);

    const double memories = static_cast<double>(machine.is_gpu() ? job.placement.ranks : job.placement.nodes());
    const double roomy_side =
        std::sqrt(machine.memory_bytes * memories / static_cast<double>(job.problem.format().cell_bits()));
    const auto shortest = static_cast<double>(design.shortest_side);
    const double longest = std::min(static_cast<double>(design.longest_side), roomy_side / std::numbers::sqrt2);
    // Multiples of the golden ratio fill an interval evenly, however few are taken.
    const double place = std::fmod(start + static_cast<double>(i) * std::numbers::phi, 1);
    job.problem.size =
        reshaped(draw_size(design, shortest * std::pow(longest / shortest, place), draws), *job.problem.rule);

    // Each remainder of the width would need a GPU kernel of its own.
    if (job.problem.has_dead_edge() && !design.usual) job.problem.size[kX] = round_up(job.problem.size[kX], 4);
    job.layout = draw_layout(design, job, draws);
    // A GPU's tiles depend on no fitted constant, so runs for a fit take bands however small they are.
    if (const Plan usual = plan_for(machine, job); !design.usual && usual.storage().stays_on_chip)
      job.layout.config = usual.kernel().band_config();
    const Plan plan = plan_for(machine, job);
    const KernelCost cost = plan.kernel().cost(plan);
    // A streamed or C++ rule takes a pass over each generation, and a run is at least one round.
    job.layout.halo_depth = std::min(
        plan.halo_depth(), cost.stream || cost.field_gates ? 8 * Index{plan.config().fused_steps} : kDeepestHalo);
    jobs.push_back({allocation, job});
  }
  return jobs;
}

Index steps_lasting(const Machine& machine, Job job, double seconds) {
  constexpr Index kRounds = 100;
  const Index depth = *job.layout.halo_depth;
  job.problem.steps = kRounds * depth;
  const double round_seconds = estimate_steps(machine, count_run(plan_for(machine, job), job)).seconds() / kRounds;
  return depth * std::max<Index>(std::llround(seconds / round_seconds), 1);
}

}  // namespace halocell::model
