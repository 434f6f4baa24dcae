#include "model/sweep_design.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>

#include "model/choice.hpp"
#include "model/step_price.hpp"

namespace halocell::model {
namespace {

/// The standard's distributions differ between libraries, and its engines do not.
class Draws {
 public:
  explicit Draws(std::uint64_t seed) : engine_(seed) {}

  double share() { return std::ldexp(static_cast<double>(engine_() >> 11), -53); }
  bool one_in(unsigned count) { return engine_() % count == 0; }

  template <class List>
  auto from(const List& list) {
    return list[engine_() % list.size()];
  }

 private:
  std::mt19937_64 engine_;
};

Point draw_size(const SweepDesign& design, double side, Draws& draws) {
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

Layout draw_layout(const SweepDesign& design, const Job& job, Draws& draws) {
  constexpr std::array<Index, 14> kDepths{0, 0, 0, 0, 1, 2, 4, 8, 12, 16, 24, 32, 64, 128};
  const std::vector<Point> splits = possible_splits(job.problem, job.placement.devices());
  Layout layout{.split = draws.one_in(design.usual ? 3 : 1) ? draws.from(splits) : splits.front(),
                .overlap = !draws.one_in(4)};
  const Index thinnest =
      std::min(job.problem.size[kX] / (*layout.split)[kX], job.problem.size[kY] / (*layout.split)[kY]);
  if (const Index depth = draws.from(kDepths); depth > 0 && depth <= thinnest) layout.halo_depth = depth;
  return layout;
}

}  // namespace

std::vector<SweepJob> design_sweep(const Machine& machine, const SweepDesign& design) {
  Draws draws(design.seed);
  const double start = draws.share();
  std::vector<SweepJob> jobs;
  for (std::size_t i = 0; i < design.count; ++i) {
    const Allocation& allocation = design.allocations[i % design.allocations.size()];
    Job job;
    job.placement = place(machine, allocation);
    job.problem.rule = draws.from(design.rules);
    if (draws.one_in(5)) job.problem.boundaries = all_axes(Boundary::kDead);

    const double memories = static_cast<double>(machine.is_gpu() ? job.placement.ranks : job.placement.nodes());
    const double roomy_side = std::sqrt(machine.memory_bytes * memories / job.problem.rule->planes());
    const auto shortest = static_cast<double>(design.shortest_side);
    const double longest = std::min(static_cast<double>(design.longest_side), roomy_side / std::numbers::sqrt2);
    // Multiples of the golden ratio fill an interval evenly, however few are taken.
    const double place = std::fmod(start + static_cast<double>(i) * std::numbers::phi, 1);
    job.problem.size = draw_size(design, shortest * std::pow(longest / shortest, place), draws);

    // Each remainder of the width would need a GPU kernel of its own.
    if (job.problem.has_dead_edge() && !design.usual) job.problem.size[kX] = round_up(job.problem.size[kX], 4);
    job.layout = draw_layout(design, job, draws);
    job.layout.halo_depth = plan_for(machine, job).halo_depth();
    jobs.push_back({allocation, job});
  }
  return jobs;
}

Index steps_lasting(const Machine& machine, Job job, double seconds) {
  constexpr Index kRounds = 100;
  const Index depth = *job.layout.halo_depth;
  job.problem.steps = kRounds * depth;
  const double round_seconds = price_steps(machine, count_run(plan_for(machine, job), job)).seconds() / kRounds;
  return depth * std::max<Index>(std::llround(seconds / round_seconds), 1);
}

}  // namespace halocell::model
