#include "kernels/bit_sliced/family.hpp"

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "compiler/logic/two_input_circuit.hpp"
#include "compiler/logic/two_row_column.hpp"
#include "kernels/bit_sliced/circuit_source.hpp"
#include "kernels/bit_sliced/config.hpp"
#include "kernels/bit_sliced/microtile_stepper.hpp"
#include "kernels/common/arguments.hpp"
#include "kernels/common/pass_kernels.hpp"
#include "kernels/common/stepper.hpp"
#include "kernels/common/templates.hpp"
#include "kernels/common/tile_runner.hpp"

namespace halocell::kernels {
namespace {

/// A bit for each of the first words of a Window that the column never reads. It leaves one, so that none is empty.
int unread_words(const StencilCircuit& circuit) {
  const std::vector<bool> needed = needed_signals(circuit.column);
  const int carried = circuit.carried();
  int unread = 0;
  // What the middle row carries becomes the row above.
  for (int word = 0; word < std::min(2 * carried - 1, 31); ++word)
    unread |= (needed[word] || needed[word % carried] ? 0 : 1) << word;
  return unread;
}

/// Null if the device runs the rule's own circuit.
const StencilCircuit* two_input_circuit_for(const Rule& rule, const DeviceDescription& device) {
  return device.has_three_input_gates() ? nullptr : two_input_circuit(rule.lowering().circuit());
}

class GpuFusedStepper final : public Stepper {
 public:
  GpuFusedStepper(const Plan& plan, const std::vector<std::string>& cubins, Device& device)
      : live_(plan.problem().live_box()), config_(plan.config()), kernels_(config_, cubins, device) {}

  void advance(Stream& stream, const Pass& pass, std::byte* from, std::byte* to) override {
    kernels_.launch(stream, pass, gpu_blocks(most_pieces(pass), config_), pass_arguments(pass, live_, from, to));
  }
  KernelReport report() const override { return kernels_.report(); }

 private:
  Box live_;
  KernelConfig config_;
  PassKernels kernels_;
};

class CpuFusedStepper final : public Stepper {
 public:
  CpuFusedStepper(const Plan& plan, const std::string& binary, Device& device)
      : live_(plan.problem().live_box()),
        wraps_(plan.storage().wraps_rows),
        tiles_(plan, binary, device),
        microtiles_(plan, tiles_.module()) {}

  MicrotileStepper* microtiles() override { return &microtiles_; }

  void advance(Stream& stream, const Pass& pass, std::byte* from, std::byte* to) override {
    std::vector<kernel::SweepArguments> sweeps;
    sweeps.reserve(pass.sweeps.size());
    for (const Sweep& sweep : pass.sweeps) sweeps.push_back(sweep_arguments(sweep, live_, from, to));
    tiles_.run(stream, pass, [&](std::size_t i, Index tile) {
      const kernel::SweepArguments& sweep = sweeps[i];
      const Index band = tile / sweep.columns;
      return kernel::TileArguments{
          &sweep, tile % sweep.columns, band / sweep.bands, band % sweep.bands, pass.generations, wraps_};
    });
  }

 private:
  Box live_;
  bool wraps_;
  TileRunner<kernel::TileArguments> tiles_;
  MicrotileStepper microtiles_;
};

std::map<std::string, int> gpu_constants(const Plan& plan, int generations) {
  const Problem& problem = plan.problem();
  const KernelConfig& config = plan.config();
  // The word of a run that holds the first cell past the right edge.
  const Index wall_word = problem.is_dead(kX) ? problem.size[kX] % config.words_per_thread : 0;
  return {{"kInterleave", config.words_per_thread},
          {"kDepth", generations},
          {"kRows", config.unroll},
          {"kStride", two_rows_for(plan) != nullptr ? 2 : 1},
          {"kThreads", config.block_size},
          {"kPrefetches", prefetches(config, problem.rule->lowering().planes(), *plan.gates()) ? 1 : 0},
          {"kStaggers", staggers(generations) ? 1 : 0},
          {"kKeptLanes", kKeptLanes},
          {"kDeadEdges", problem.has_dead_edge() ? 1 : 0},
          {"kWallWord", static_cast<int>(wall_word)}};
}

}  // namespace

RuleCost cost_for(const Rule& rule, const DeviceDescription& device) {
  const StencilCircuit* two_input = two_input_circuit_for(rule, device);
  RuleCost cost = cost_of(two_input != nullptr ? *two_input : rule.lowering().circuit());
  cost.gates = rule.lowering().circuit().gates();
  return cost;
}

const Circuit* two_rows_for(const Plan& plan) {
  const KernelConfig& config = plan.config();
  if (plan.device().kind != DeviceKind::kCuda || config.unroll % 2 != 0 || is_narrow(config, plan.format().planes))
    return nullptr;
  return two_row_column(plan.problem().rule->lowering().circuit());
}

bool BitSlicedKernel::accepts(const KernelRequest& request) {
  return std::holds_alternative<StencilCircuit>(request.problem.rule->lowering().form);
}

BitSlicedKernel::BitSlicedKernel(const KernelRequest& request) : planes_(request.problem.rule->lowering().planes()) {
  const auto& [problem, device, block, wanted, as_fields] = request;
  const RuleCost rule = cost_for(*problem.rule, device);
  const bool gpu = device.kind == DeviceKind::kCuda;
  config_ =
      wanted.value_or(gpu ? default_cuda_config(request, rule) : default_host_config(device, problem, rule, block));
  check_config(config_, device);
  wraps_rows_ = !gpu && host_tile_wraps(problem, block, config_);
}

Index BitSlicedKernel::tail_bytes(const Plan& plan, const Patch& patch) const {
  return slack_rows(config_, plan.device().kind) * patch.row_words() * kWordBytes;
}

std::optional<int> BitSlicedKernel::gates(const Plan& plan) const {
  return plan.problem().rule->lowering().circuit().gates();
}

Tiling BitSlicedKernel::tile(const Plan& plan, const Box& region, int depth, int sharers) const {
  return tile_pass(plan, region.grown({wraps_rows_ ? 0 : depth, 0, 0}), depth, sharers);
}

std::vector<Program> BitSlicedKernel::programs(const Plan& plan, const DeviceDescription& device) const {
  const Rule& rule = *plan.problem().rule;
  Generated generated{{"kernels/bit_sliced/templates/window.hpp"},
                      tile_constants(plan),
                      circuit_source(rule.lowering().circuit(), "gate", two_rows_for(plan))};
  generated.constants["kUnreadWords"] = 0;
  if (const StencilCircuit* two_input = two_input_circuit_for(rule, plan.device())) {
    generated.includes.emplace_back("kernels/bit_sliced/templates/two_input_gate.hpp");
    generated.constants["kUnreadWords"] = unread_words(*two_input);
    generated.code = circuit_source(*two_input, "two_input_gate");
  }
  if (device.kind != DeviceKind::kCuda)
    return {program_of("kernels/bit_sliced/templates/host_entry.cpp", generated, device)};
  std::vector<Program> all;
  for (const int depth : pass_depths(config_, device.kind)) {
    generated.constants = gpu_constants(plan, depth);
    all.push_back(program_of("kernels/bit_sliced/templates/bit_sliced.cu", generated, device));
  }
  return all;
}

std::unique_ptr<Stepper> BitSlicedKernel::load(const Plan& plan, const std::vector<std::string>& binaries,
                                               Device& device) const {
  if (plan.device().kind == DeviceKind::kCuda) return std::make_unique<GpuFusedStepper>(plan, binaries, device);
  return std::make_unique<CpuFusedStepper>(plan, binaries.front(), device);
}

}  // namespace halocell::kernels
