// The config of the staged kernel, how its passes are cut up, and their work for the model.
#include "kernels/streamed/config.hpp"

#include <cmath>
#include <set>

#include "base/error.hpp"
#include "kernels/common/templates/word_draws.hpp"
#include "kernels/staged/family.hpp"
#include "plan/plan.hpp"

namespace halocell::kernels {
namespace {

/// Of a GPU thread's 255 registers.
constexpr std::size_t kMaxStagedMemories = 160;
constexpr std::size_t kMaxDefaultMemories = 112;
/// Roughly, in gates.
constexpr double kCallGates = 36;
constexpr double kEventGates = 11;

/// The most events that any of the lanes has, on average.
double most_events(std::uint64_t threshold, int lanes) {
  kernel::SplitChance split(threshold);
  double most = 0;
  for (int event = 0; event < kernel::kMaxEvents; ++event)
    most += 1 - std::pow(1 - std::ldexp(split.next_limit(), -32), lanes);
  return most;
}

void add_draw(const StagedProgram& program, const std::vector<int>& masks, std::span<const double> parameters,
              int lanes, bool at_seam, StreamCost& cost) {
  constexpr double kSplicingGates = 44;
  // A strip at the seam draws two groups and splices them, and the rest of its wave waits for it.
  if (at_seam) add_draw(program, masks, parameters, lanes, false, cost);
  cost.gates += at_seam ? 2 * kSplicingGates * real(std::ssize(masks)) : 0;
  const ir::Mask::Way way = program.masks[masks.front()].source.way;
  const auto count = static_cast<double>(masks.size());
  double digits = way == ir::Mask::kPlane ? 1 : way == ir::Mask::kBelow ? kernel::kLeadingDigits + 2 + count / 2 : 0;
  for (const int mask : way == ir::Mask::kChance ? masks : std::vector<int>{}) {
    const std::uint64_t threshold = ir::threshold_for(*program.graph, program.masks[mask], parameters);
    const unsigned sixteenths = kernel::SplitChance(threshold).sixteenths % 16;
    digits = std::max<double>(digits, sixteenths == 0 ? 0 : sixteenths == 8 ? 1 : kernel::kCoarseDigits);
    cost.draws += threshold % (1U << 28) != 0 ? 1 : 0;
    cost.gates += kEventGates * (most_events(threshold, lanes) + 1);
  }
  cost.draws += digits;
  cost.gates += way == ir::Mask::kPlane ? 0 : (way == ir::Mask::kBelow ? 2 : 1) * kGroupWords * digits * count;
  cost.instructions += way == ir::Mask::kPlane ? kCallGates : kCallGates * (5 + 3 * count);
}

double in_gates(const StreamCost& cost) {
  return cost.gates + 2 * cost.shifts + 4 * cost.accesses + kCallGates * cost.draws;
}

}  // namespace

StreamCost step_cost(const StagedProgram& program, const StepProgram& steps, const Rule& rule, int lanes,
                     bool at_seam) {
  using Step = StepProgram::Step;
  StreamCost cost{.gates = 1.0 * steps.count(Step::kGate),
                  .shifts = 1.0 * steps.count(Step::kShift),
                  .accesses = (steps.count(Step::kLoad) + real(std::ssize(steps.outputs))) / kGroupWords,
                  .instructions = real(std::ssize(steps.steps))};
  const std::vector<double> parameters = parameter_values(rule);
  const auto sources = masks_by_source(program);
  std::set<std::tuple<ir::Mask::Source, int, int, int>> drawn;
  for (const Step& step : steps.steps) {
    if (step.kind != Step::kMask) continue;
    const ir::Mask::Source& source = program.masks[step.value].source;
    if (drawn.emplace(source, step.generation, step.place.layer, step.place.row).second)
      add_draw(program, sources.at(source), parameters, lanes, at_seam, cost);
  }
  return cost;
}

const StepProgram* StagedKernel::fused(int depth, int layers) const {
  constexpr Index kMaxFusedGates = 6000;
  const bool is_single = depth == 1 && program_.stages.size() == 1;
  int reach = 0;
  for (const StagedProgram::Stage& stage : program_.stages) {
    reach += depth * stage.radius;
    if (!is_single && stage.rows.lead > 0) return nullptr;
  }
  // Cells that a fault has spoiled could fail first in a later generation.
  if (!is_single &&
      (reach > kernel::kGroupCells || (depth > 1 && program_.has_faults()) ||
       Index{program_.gates} * depth * (program_.dimensions == 3 ? layers + reach : 1) > kMaxFusedGates)) {
    return nullptr;
  }
  const StepProgram& steps = step_program(program_, {0, program_.stages.size(), depth, false, layers, has_dead_edge_});
  return is_single || steps.memories.size() <= kMaxStagedMemories ? &steps : nullptr;
}

// Fewer threads leave each more registers: 128, 168 or 255.
int StagedKernel::resident_threads() const {
  constexpr std::size_t kWorkingRegisters = 56;
  std::size_t registers = 0;
  for (const Launch& launch : launches(config_.fused_steps)) {
    const StepProgram& steps = *launch.steps[0];
    registers = std::max(registers, kWorkingRegisters + steps.memories.size() + steps.outputs.size() +
                                        kGroupWords * program_.masks.size());
  }
  return std::max(registers <= 128 ? 512 : registers <= 168 ? 384 : 256, config_.block_size);
}

// More generations in a pass save memory traffic, and more layers repeat less of their neighbours' work.
KernelConfig StagedKernel::default_config(const KernelRequest& request) const {
  constexpr double kWorthwhile = 0.9;
  const double traffic_gates = is_gpu_ ? 50 : 16;
  const double most_instructions = (is_gpu_ ? 3200 : 1600) / (program_.alternates ? 2.0 : 1.0);
  const bool is_solid = program_.dimensions == 3;
  const double lanes = real(request.device.processors) * (is_gpu_ ? kResidentStreamThreads : lanes_);
  const double rows_of_a_lane = real(request.block.cells()) / kernel::kGroupCells / lanes;
  KernelConfig best{kGroupWords, 1, is_solid ? program_.periods[kY] : 1, is_gpu_ ? 128 : 256};
  double least = HUGE_VAL;
  for (int layers = best.unroll; layers <= (is_solid ? 4 : 1); layers *= 2) {
    for (int depth = 1; depth <= (is_solid ? 1 : 16); depth *= 2) {
      const StepProgram* steps = fused(depth, layers);
      if (steps == nullptr) break;
      const StreamCost cost = step_cost(program_, *steps, *rule_, lanes_);
      if (least < HUGE_VAL && (cost.instructions > most_instructions || steps->memories.size() > kMaxDefaultMemories))
        break;
      const double band =
          std::clamp<double>(rows_of_a_lane / layers, steps->rows, is_gpu_ ? HUGE_VAL : best.block_size);
      const double words = real(std::ssize(steps->outputs));
      const double time =
          std::hypot(in_gates(cost) * (1 + steps->lead * steps->rows / band), traffic_gates * words) / depth / words;
      if (time < kWorthwhile * least) std::tie(least, best.fused_steps, best.unroll) = std::tie(time, depth, layers);
    }
  }
  return best;
}

void StagedKernel::check_config() const {
  const auto require = [](bool holds, std::string_view what) {
    if (!holds) throw InputError("for a staged rule, the kernel config needs {}", what);
  };
  require(config_.words_per_thread == kGroupWords, "4 words per thread");
  require(program_.dimensions == 3 ? config_.unroll <= 8 && config_.unroll % program_.periods[kY] == 0
                                   : config_.unroll == 1,
          "an unroll of 1 row, or in 3D of up to 8 in which the colours repeat");
  require(
      config_.fused_steps == 1 || (config_.fused_steps <= 32 && fused(config_.fused_steps, config_.unroll) != nullptr),
      "no more fused steps than registers hold");
  require(is_gpu_ ? is_gpu_width(config_.block_size) : config_.block_size >= 4,
          is_gpu_ ? kGpuWidths : "a block size of at least 4 rows");
}

Tiling StagedKernel::tile(const Plan& plan, const Box& region, int depth, int sharers) const {
  const int dimensions = program_.dimensions;
  const Launch& launch = *std::ranges::max_element(launches(depth), {}, &Launch::reach);
  const StepProgram& steps = *launch.steps[0];
  const auto aligned = [&](int axis, Index period) { return region.high[axis] - round_down(region.low[axis], period); };
  const Index all_steps = ceil_div(aligned(stream_axis(dimensions), steps.rows), steps.rows);
  Tiling tiling{.cover = Patch(region.grown({launch.reach, 0, 0}), plan.format()).box()};
  tiling.columns = tiling.cover.extent(kX) / kernel::kGroupCells;
  tiling.layers = ceil_div(aligned(layer_axis(dimensions), dimensions == 3 ? program_.periods[kY] : 1), steps.layers);

  // More bands repeat more of the lead, and fewer leave a longer, half-idle finish. A GPU's come to whole waves.
  const double pieces = real(tiling.columns * tiling.layers) * lanes_ / (lanes_ - 2);
  const double wave = real(plan.device().processors) * (is_gpu_ ? resident_threads() : lanes_) / sharers;
  const double waves =
      std::clamp(std::round(std::sqrt(pieces * real(all_steps) / wave / (4 * (steps.lead + 1)))), 1.0, 32.0);
  const double bands = is_gpu_ ? waves * wave / pieces
                               : std::max(wave / pieces, std::ceil(real(all_steps * steps.rows) / config_.block_size));
  // Where the lead costs little and one wave would have few steps, a band for each step spreads the draws more evenly.
  constexpr double kFewSteps = 3;
  const bool is_fine = is_gpu_ && real(all_steps) <= kFewSteps * bands && launch.leads_undrawn;
  tiling.cut_into_bands(all_steps, is_fine ? all_steps : std::max<Index>(static_cast<Index>(bands), 1));
  tiling.band_rows *= steps.rows;
  return tiling;
}

// A pass of another depth, or one stage of several, counts as so many steps of the deepest.
KernelCost StagedKernel::cost(const Plan& plan) const {
  const std::vector<Launch>& all = launches(config_.fused_steps);
  const StepProgram& steps = *all.front().steps[0];
  StreamCost cost = step_cost(program_, steps, *rule_, lanes_, is_gpu_ && has_seam(plan.problem()));
  cost.words = kGroupWords * steps.rows * steps.layers * config_.fused_steps / real(std::ssize(all));
  return {.stream = cost};
}

PassWork StagedKernel::count(const Plan& plan, const Pass& pass) const {
  const Launch& launch = launches(pass.generations)[pass.phase];
  const StepProgram& steps = *launch.steps[0];
  const StreamCost step = step_cost(program_, steps, *rule_, lanes_, is_gpu_ && has_seam(plan.problem()));
  const double share = in_gates(step) / in_gates(*cost(plan).stream);
  const StreamCost undrawn{real(steps.count(StepProgram::Step::kGate)), step.shifts, step.accesses};
  const double lead = steps.lead * (launch.leads_undrawn ? in_gates(undrawn) / in_gates(step) : 1);
  const int dimensions = program_.dimensions;
  PassWork work{.generations = 1.0 * pass.generations};
  for (const Sweep& sweep : pass.sweeps) {
    const Tiling& tiling = sweep.tiling;
    const Index replicas = dimensions < 3 ? tiling.layers : 1;
    const Index strips = ceil_div(tiling.pieces() / replicas, lanes_ - 2) * replicas;
    const double tasks = real(is_gpu_ ? ceil_div(strips * lanes_, config_.block_size) : strips);
    const double rows = real(tiling.band_rows / steps.rows) + lead;
    work.tasks += tasks;
    work.rows += tasks * rows * share;
    work.words += real(strips * lanes_) * rows * share;
    work.longest_rows = std::max(work.longest_rows, rows);
    work.bytes += real(tiling.cover.cells()) / 4 * program_.planes *
                  (1 + (dimensions > 1 ? launch.reach : 0) / real(tiling.band_rows));
    work.cells += launch.generations > 0 ? real(sweep.region.cells()) : 0;
    work.working_bytes += 2 * real(sweep.store.patch.bytes());
  }
  work.keep_busiest_share(plan.device().processors);
  return work;
}

}  // namespace halocell::kernels
