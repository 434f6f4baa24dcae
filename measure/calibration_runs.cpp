#include "measure/calibration_runs.hpp"

#include <fmt/format.h>

#include <bit>

#include "model/automaton/rule_summary.hpp"
#include "rules/catalogue.hpp"

namespace halocell::measure {
namespace {

using model::Allocation;
using model::Constants;

/// Griffeath's cyclic automaton, which keeps all its states in use and is too large for a circuit.
RulePointer cyclic_rule() {
  constexpr int kStates = 10;
  std::string table = fmt::format(
      "@RULE cyclic\n@TABLE\nn_states:{}\nneighborhood:vonNeumann\nsymmetries:rotate4\n"
      "var a={{0,1,2,3,4,5,6,7,8,9}}\nvar b=a\nvar c=a\n",
      kStates);
  for (int state = 0; state < kStates; ++state)
    table += fmt::format("{0},{1},a,b,c,{1}\n", state, (state + 1) % kStates);
  return rules::restore_rule("cyclic", table, {});
}

/// Life-like rules from 4 gates to 10.
std::vector<RulePointer> counting_rules() {
  return {rules::parse_rule("B12/S34V"), rules::parse_rule("B25/S1467"), rules::parse_rule("B36/S23"),
          rules::parse_rule("B35678/S4678")};
}

/// Rules that between them use each template and routine, the most telling first.
std::vector<RulePointer> varied_rules() {
  return {rules::parse_rule("R3,C0,M0,S12..23,B13..18,NM"),
          cyclic_rule(),
          rules::restore_rule("domany-kinzel", "", {{"p1", 0.8}, {"p2", 0.6}}),
          rules::parse_rule("3D5..8/6,7"),
          rules::parse_rule("23/37/6"),
          rules::parse_rule("R11,C0,M1,S150..260,B140..190,NM"),
          rules::restore_rule("ising", "", {{"temperature", 3}}),
          rules::parse_rule("W110"),
          rules::parse_rule("R4,C3,M0,S9..20,B10..14,NN"),
          rules::parse_rule("B2ak3cejr4-in/S1e2-k3aqy4wz6c"),
          rules::parse_rule("3D1..3/2F"),
          rules::restore_rule("forest-fire", "", {{"growth", 0.03}})};
}

struct OwnRun {
  double Constants::*solves;
  RulePointer rule;
  /// On each of a GPU's multiprocessors. A core takes a tenth.
  double cells;
  /// A few processors never wait for the memory.
  bool on_few = true;
  Boundary boundary = Boundary::kTorus;
};

std::vector<OwnRun> own_runs() {
  const RulePointer light = rules::parse_rule("B12/S34V");
  return {{&Constants::edge_gates, light, 3e7, true, Boundary::kDead},
          {&Constants::stream_gate_factor, rules::parse_rule("R11,C0,M1,S150..260,B140..190,NM"), 2e7, false},
          {&Constants::access_gates, rules::parse_rule("3D1..3/2F"), 2e7},
          {&Constants::draw_gates, rules::restore_rule("domany-kinzel", "", {{"p1", 0.8}, {"p2", 0.6}}), 1e7, false},
          {&Constants::look_up_gates, cyclic_rule(), 5e6, false},
          {&Constants::barrier_seconds, light, 5e3, false},
          {&Constants::stream_traffic_factor, rules::parse_rule("3D1..3/2F"), 2e7, false}};
}

/// Rounds of several passes, so that the host's queueing is never the limit. A shallow halo becomes a shallow config.
void lengthen_rounds(const model::Machine& machine, model::Job& job) {
  KernelConfig config = model::plan_for(machine, job).config();
  const auto depth = static_cast<unsigned>(job.layout.halo_depth.value_or(config.fused_steps));
  config.fused_steps = std::min(config.fused_steps, static_cast<int>(std::bit_floor(depth)));
  job.layout.config = config;
  job.layout.halo_depth = std::max((machine.is_gpu() ? 4 : 1) * config.fused_steps, 8);
}

PlannedRun run_for(const OwnRun& own, const model::Machine& machine, const Allocation& allocation) {
  model::Job job{.placement = model::place(machine, allocation)};
  job.problem = model::problem_of_cells(own.rule, own.cells * (machine.is_gpu() ? job.placement.processors : 0.1));
  job.problem.size[kX] = round_up(job.problem.size[kX], 128);
  job.problem.boundaries = all_axes(own.boundary);
  // Fused generations would hide the traffic that these are to show.
  if (const Plan plan = model::plan_for(machine, job); job.problem.dimensions() == kAxes)
    job.layout.config = plan.kernel().unfused_config(plan);
  lengthen_rounds(machine, job);
  return {{allocation, job}, own.solves};
}

}  // namespace

std::vector<PlannedRun> calibration_runs(const model::Machine& machine, const Allocation& few, std::size_t count) {
  const bool gpu = machine.is_gpu();
  const auto on = [](int threads) { return Allocation{.ranks_per_node = 1, .threads = std::max(threads, 1)}; };
  const Allocation one = on(1);
  std::vector<PlannedRun> runs;
  for (const OwnRun& own : own_runs()) {
    const auto constant = std::ranges::find(model::constant_names(), own.solves, &model::ConstantName::member);
    if (constant->nominal(machine.device.kind) > 0 &&
        constant->origin(machine.device.kind) == model::ConstantName::kSolved)
      runs.push_back(run_for(own, machine, own.on_few ? few : one));
  }
  const auto add = [&](const model::SweepDesign& design, bool on_tori) {
    for (model::SweepJob& job : model::design_sweep(machine, design)) {
      if (on_tori) job.job.problem.boundaries = all_axes(Boundary::kTorus);
      lengthen_rounds(machine, job.job);
      // The blocks of a split grid have fewer threads than those of a whole one, and the fit needs both.
      if (gpu && runs.size() % 2 == 0) job.job.layout.config->block_size = 128;
      runs.push_back({job});
    }
  };
  // Each further rule costs a compilation, so it has only a few runs.
  constexpr std::size_t kRunsOfARule = 6;
  std::vector<RulePointer> varied = varied_rules();
  varied.resize(std::min(varied.size(), count / 2 / kRunsOfARule));
  for (const RulePointer& rule : varied)
    add({kRunsOfARule, runs.size(), {rule}, {one, one, few}, gpu ? 1500 : 500, gpu ? 60'000 : 4096}, true);
  const int cores = machine.device.processors;
  add({count - varied.size() * kRunsOfARule, 1, counting_rules(),
       gpu ? std::vector{one, few, one} : std::vector{one, on(cores), one, on(cores / 2)}, gpu ? 900 : 500,
       gpu ? 100'000 : 30'000},
      false);
  return runs;
}

}  // namespace halocell::measure
