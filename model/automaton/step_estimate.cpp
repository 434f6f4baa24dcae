#include "model/automaton/step_estimate.hpp"

#include <algorithm>

#include "compiler/ir/lowering.hpp"
#include "rules/catalogue.hpp"

namespace halocell::model {
namespace {

struct StageEstimate {
  Estimated passes;
  double packing_seconds = 0;
  /// The device's and the host's cost of handing the stage over.
  double submit_seconds = 0;
  double host_seconds = 0;
};

StageEstimate estimate_stage(const Constants& c, const DeviceEstimate& device, const StageWork& stage,
                             double block_bytes, bool graphs) {
  StageEstimate estimate;
  for (const PassWork& pass : stage.passes) estimate.passes += device.pass(pass);
  for (const CopyWork& copies : stage.copies) estimate.packing_seconds += device.copies(copies, block_bytes);
  const auto launches = static_cast<double>(stage.launches());
  const bool one_graph = graphs && !stage.passes.empty();
  estimate.submit_seconds = c.submit_seconds * (one_graph ? 1 : launches);
  estimate.host_seconds = one_graph ? c.host_graph_seconds : launches * c.host_launch_seconds;
  return estimate;
}

/// The share of a block's cell updates that are its own.
double useful_share(const BlockWork& block, Index generations) {
  double cells = 0;
  for (const StageWork* stage : {&block.before, &block.during}) {
    for (const PassWork& pass : stage->passes) cells += pass.cells * pass.generations;
  }
  return cells > 0 ? block.owned_cells * static_cast<double>(generations) / cells : 1;
}

bool is_multi_device_graph(const RunWork& run, const RoundWork& round) {
  const Placement& at = run.placement;
  return round.full && joins_rounds(run.device.kind, at.ranks, at.devices_per_rank, at.within_rank, at.graphs);
}

/// However little work it holds, a multi-device graph takes the driver this long to hand out.
double dispatch_seconds(const Constants& c, const BlockWork& block, const RoundWork& round) {
  const auto kernels = static_cast<double>(block.before.launches() + block.during.launches() + block.after.launches());
  double share = 1;
  for (const std::vector<MessageWork>& messages : round.messages) {
    share += 0.06 + 0.1 * static_cast<double>(messages.size()) + 0.026 * kernels;
  }
  return share * c.dispatch_seconds;
}

StepEstimate estimate_block(const Machine& machine, const RunWork& run, const BlockWork& block, const RoundWork& round,
                            const ExchangeEstimate& exchange) {
  const Constants& c = machine.constants;
  const Placement& placement = run.placement;
  const DeviceEstimate device(machine, run);
  // A host's blocks take turns, and a GPU's host queues the work of all of them.
  const auto blocks = static_cast<double>(placement.devices_per_rank);
  const bool exchanges = placement.devices() > 1;

  StepEstimate estimate{.exchange = exchange};
  double during_seconds = 0;
  double host_seconds = c.host_round_seconds + (exchanges ? c.host_exchange_seconds : 0);
  for (const StageWork* stage : {&block.before, &block.during, &block.after}) {
    const StageEstimate part = estimate_stage(c, device, *stage, block.bytes, placement.graphs && round.full);
    estimate.passes += part.passes;
    estimate.packing_seconds += part.packing_seconds;
    estimate.launch_seconds += part.submit_seconds;
    host_seconds += part.host_seconds;
    if (stage == &block.during) during_seconds = part.passes.seconds() + part.packing_seconds;
  }
  estimate.redundant_seconds = estimate.passes.seconds() * (1 - useful_share(block, round.generations));
  const double hidden = exchange.hidden_share * std::min(exchange.seconds, during_seconds);
  estimate.exposed_seconds = exchanges ? exchange.seconds - hidden + c.exchange_seconds : 0;
  if (!machine.is_gpu()) {
    estimate.launch_seconds += host_seconds;
    return estimate.times(blocks);
  }
  host_seconds = blocks * host_seconds + exchange.host_seconds;
  if (is_multi_device_graph(run, round)) {
    estimate.launch_seconds = c.joint_seconds + blocks * c.joint_block_seconds;
    host_seconds = dispatch_seconds(c, block, round);
  }
  constexpr double kQueueSharpness = 16;  // The host runs only a few rounds ahead, so it holds up a near tie too.
  const double device_seconds = estimate.seconds();
  estimate.launch_seconds += soft_max({device_seconds, host_seconds}, kQueueSharpness) - device_seconds;
  return estimate;
}

}  // namespace

StepEstimate StepEstimate::times(double count) const {
  return {{count * passes.logic_seconds, count * passes.memory_seconds, count * passes.latency_seconds},
          count * redundant_seconds,
          count * packing_seconds,
          count * exposed_seconds,
          count * launch_seconds,
          exchange};
}

StepEstimate estimate_round(const Machine& machine, const RunWork& run, const RoundWork& round) {
  const ExchangeEstimate exchange = (is_multi_device_graph(run, round) ? estimate_graph_exchange : estimate_exchange)(
      machine, run.placement, round.messages);
  StepEstimate slowest;
  for (const BlockWork& block : round.blocks) {
    const StepEstimate estimate = estimate_block(machine, run, block, round, exchange);
    if (estimate.seconds() >= slowest.seconds()) slowest = estimate;
  }
  return slowest;
}

double kernel_efficiency(const Machine& machine) {
  static const RulePointer life = rules::parse_rule("Life");
  const Index side = machine.is_gpu() ? 65536 : 4096;
  const Problem problem{.rule = life, .size = {side, side, 1}, .steps = 1 << 20};
  const Job job{.problem = problem, .placement = {.processors = machine.is_gpu() ? machine.device.processors : 1}};
  const double words = static_cast<double>(problem.grid().cells() * problem.steps) / kWordBits;
  const double seconds = estimate_steps(machine, count_run(plan_for(machine, job), job)).seconds();
  return words * life->lowering().circuit().gates() / seconds /
         (machine.constants.gates_per_second * job.placement.processors);
}

StepEstimate estimate_steps(const Machine& machine, const RunWork& run) {
  StepEstimate total;
  for (const RepeatedRound& repeated : run.rounds) {
    const StepEstimate estimate =
        estimate_round(machine, run, repeated.work).times(static_cast<double>(repeated.rounds));
    total.passes += estimate.passes;
    total.redundant_seconds += estimate.redundant_seconds;
    total.packing_seconds += estimate.packing_seconds;
    total.exposed_seconds += estimate.exposed_seconds;
    total.launch_seconds += estimate.launch_seconds;
    total.exchange = estimate.exchange;
  }
  const double drains = static_cast<double>(run.stretches) * static_cast<double>(run.placement.devices_per_rank);
  total.launch_seconds += drains * machine.constants.drain_seconds;
  return total;
}

}  // namespace halocell::model
