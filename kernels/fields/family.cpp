#include "kernels/fields/family.hpp"

#include "kernels/fields/config.hpp"
#include "kernels/fields/field_stepper.hpp"
#include "kernels/staged/family.hpp"

namespace halocell::kernels {
namespace {

/// On a CPU, a scalar instruction takes the place of a whole vector's gates.
double scalar_gates(const DeviceDescription& device) {
  return device.kind == DeviceKind::kCpu ? real(device.vector_bits) / kWordBits : 1;
}

double cells_in_reach(const FieldProgram& program) { return std::pow(2 * program.radius + 1, program.dimensions); }

/// Where a rule of real numbers reads many cells, that matters more than that it cannot be gates.
std::optional<ir::Obstacle> wide_loop(const FieldRule& rule) {
  constexpr double kManyReads = 40;
  const FieldProgram& program = rule.program();
  const auto is_real = [](const Field& field) { return field.type.kind == FieldType::kReal; };
  if (!program.convolutions.empty() || cells_in_reach(program) < kManyReads ||
      std::ranges::none_of(program.fields, is_real) ||
      (rule.usage() && rule.usage()->reads_of_a_value * words_before(program.fields) < kManyReads))
    return std::nullopt;
  return ir::Obstacle{std::ranges::max(program.phases, {}, &FieldProgram::Phase::radius).line,
                      "reads many cells one by one. A weighted sum of them is far quicker as "
                      "CONVOLUTION(name, field, radius) { return weight; }"};
}

}  // namespace

bool FieldKernel::accepts(const KernelRequest& request) {
  const FieldRule* rule = as_field_rule(*request.problem.rule);
  if (rule == nullptr) return false;
  // Lowering finds mistakes too, which every back end refuses.
  if (is_ranged(rule->fields())) rule->lowering();
  return request.device.kind == DeviceKind::kReference || request.as_fields || obstacle_to_gates(request.problem);
}

FieldKernel::FieldKernel(RulePointer rule, const KernelConfig& config)
    : rule_(std::move(rule)), program_(as_field_rule(*rule_)->program()), config_(config) {}

FieldKernel::FieldKernel(const KernelRequest& request)
    : FieldKernel(request.problem.rule,
                  request.config
                      ? *request.config
                      : default_field_config(request.device, *as_field_rule(*request.problem.rule), request.block)) {
  check_field_config(config_, request.device, program_);
  wraps_rows_ = field_kernel_wraps(request, program_);
}

std::optional<ir::Obstacle> FieldKernel::obstacle(const Plan& plan) const {
  if (plan.device().kind == DeviceKind::kReference) return std::nullopt;
  if (!program_.convolutions.empty() && plan.problem().is_stacked())
    return ir::Obstacle{program_.convolutions.front().line, "declares a convolution, and has replicas in 3D"};
  const std::optional<ir::Obstacle> wide = wide_loop(*plan.fields());
  return wide ? wide : obstacle_to_gates(plan.problem());
}

KernelConfig FieldKernel::unfused_config(const Plan& plan) const {
  return unfused_field_config(plan.device(), program_);
}

std::vector<KernelConfig> FieldKernel::neighbours(DeviceKind kind) const {
  std::vector<KernelConfig> configs = configs_around(config_, kind);
  configs.push_back({1, 1, config_.unroll, config_.block_size});
  return configs;
}

std::vector<Index> FieldKernel::phase_margins(int depth) const {
  const std::vector<FieldProgram::Stage> stages = program_.stages();
  std::vector<Index> margins(depth == 1 ? stages.size() : 1);
  for (std::size_t later = margins.size() - 1; later > 0; --later)
    margins[later - 1] = margins[later] + stages[later].radius;
  return margins;
}

Tiling FieldKernel::tile(const Plan& plan, const Box& region, int depth, int sharers) const {
  if (depth == 1) return tile_fields(region, config_, plan.device(), plan.format());
  return tile_fused_fields(region, program_.phase_reach() * depth, config_, plan.device(), sharers);
}

double FieldKernel::cell_instructions(const Plan& plan, double visits) const {
  constexpr double kTokensInAnInstruction = 4;
  const std::optional<ir::Usage>& usage = plan.fields()->usage();
  const double instructions = usage ? usage->instructions : visits * program_.phase_tokens / kTokensInAnInstruction;
  return !usage || usage->is_scalar ? scalar_gates(plan.device()) * instructions : instructions;
}

double FieldKernel::plain_sum_instructions(const Plan& plan, std::span<const unsigned> spared) const {
  constexpr double kInstructionsForAWeight = 4;
  double weights = 0;
  for (std::size_t phase = 0; phase < spared.size(); ++phase) {
    for (std::size_t i = 0; i < program_.convolutions.size(); ++i) {
      if (program_.convolutions[i].serves(phase) && (spared[phase] >> i & 1) == 0)
        weights += plan.fields()->weights()[i].count();
    }
  }
  return scalar_gates(plan.device()) * kInstructionsForAWeight * weights;
}

// Where there are no formulas, the text stands for them, once for each cell that a loop might visit beyond nine.
KernelCost FieldKernel::cost(const Plan& plan) const {
  const double visits = program_.convolutions.empty() ? std::max(cells_in_reach(program_) / 9, 1.0) : 1;
  const double instructions =
      cell_instructions(plan, visits) + plain_sum_instructions(plan, std::vector<unsigned>(program_.phases.size()));
  return {.field_gates = instructions / real(std::ssize(program_.stages())) + 1};
}

// Words here are cells, with those of a GPU's idle threads, and generations are phases. The longest rows are the cells
// of one thread.
PassWork FieldKernel::count(const Plan& plan, const Pass& pass) const {
  const bool gpu = plan.device().kind == DeviceKind::kCuda;
  const bool fused = pass.generations > 1;
  const Index halo = fused ? Index{program_.phase_reach()} * pass.generations : 0;
  PassWork work{.generations = real(fused_phases(program_, pass.generations))};
  for (const Sweep& sweep : pass.sweeps) {
    const Tiling& tiling = sweep.tiling;
    const double tasks = real(gpu ? ceil_div(tiling.pieces(), plan.config().block_size) : tiling.pieces());
    const double thread_cells =
        real((tiling.band_rows + 2 * halo) * (fused ? plan.config().words_per_thread : plan.format().word_cells()));
    work.tasks += tasks;
    work.rows += real(tiling.columns * tiling.layers * sweep.region.extent(kY));
    work.words += gpu ? tasks * plan.config().block_size * thread_cells : real(sweep.region.cells());
    work.longest_rows = std::max(work.longest_rows, thread_cells);
    work.bytes += 2 * real(Patch(sweep.region, plan.format()).bytes()) * (1 + real(halo) / real(tiling.band_rows));
    work.bytes += real(sweep.region.cells() * packed_cell_bytes(program_.layers)) /
                  real(plan.problem().replicas ? sweep.region.extent(kZ) / plan.problem().replica_depth() : 1);
    work.cells += real(sweep.region.cells());
    work.working_bytes += 2 * real(sweep.store.patch.bytes());
  }
  work.keep_busiest_share(plan.device().processors);
  return work;
}

std::vector<Program> FieldKernel::programs(const Plan& plan, const DeviceDescription& device) const {
  std::vector<Program> all;
  for (const int depth : pass_depths(config_, device.kind)) all.push_back(field_program(plan, depth, device));
  return all;
}

std::unique_ptr<Stepper> FieldKernel::load(const Plan& plan, const std::vector<std::string>& binaries,
                                           Device& device) const {
  std::vector<Binary> modules;
  for (const int depth : pass_depths(config_, plan.device().kind)) {
    modules.push_back(
        {binaries[modules.size()], depth > 1 ? std::vector{fused_field_entry(depth)} : field_entries(plan)});
  }
  return std::make_unique<FieldStepper>(plan, device, load_entries(device, modules, config_.block_size));
}

}  // namespace halocell::kernels
