#include "kernels/staged/family.hpp"

#include <fmt/format.h>

#include "compiler/ir/lowering.hpp"
#include "kernels/common/templates.hpp"
#include "kernels/common/templates/word_draws.hpp"
#include "kernels/streamed/config.hpp"
#include "plan/plan.hpp"

namespace halocell::kernels {

std::optional<ir::Obstacle> obstacle_to_gates(const Problem& problem) {
  const auto& form = problem.rule->lowering().form;
  if (const auto* obstacle = std::get_if<ir::Obstacle>(&form)) return *obstacle;
  const auto* program = std::get_if<StagedProgram>(&form);
  if (program == nullptr) return std::nullopt;
  if (problem.is_stacked()) return ir::Obstacle{0, "has replicas in three dimensions"};
  const Index rows = (problem.size[kY] + 1) * (program->dimensions == 3 ? problem.size[kZ] + 1 : 1);
  if (rows > kLongestSideOfFormulas || (program->residue_line > 0 && problem.size[kX] > kLongestSideOfFormulas))
    return ir::Obstacle{0, "has a grid of more than 2^30 rows or columns"};
  for (int axis = 0; axis < program->dimensions; ++axis) {
    if (!problem.wraps(axis) || problem.size[axis] % program->periods[axis] == 0) continue;
    return ir::Obstacle{program->residue_line,
                        fmt::format("takes a coordinate modulo {}, which does not fit round a side of {}",
                                    program->periods[axis], problem.size[axis])};
  }
  return std::nullopt;
}

std::map<ir::Mask::Source, std::vector<int>> masks_by_source(const StagedProgram& program) {
  std::map<ir::Mask::Source, std::vector<int>> masks;
  for (int i = 0; i < std::ssize(program.masks); ++i) masks[program.masks[i].source].push_back(i);
  return masks;
}

bool StagedKernel::accepts(const KernelRequest& request) {
  return std::holds_alternative<StagedProgram>(request.problem.rule->lowering().form);
}

StagedKernel::StagedKernel(const KernelRequest& request)
    : rule_(request.problem.rule),
      program_(std::get<StagedProgram>(rule_->lowering().form)),
      is_gpu_(request.device.kind == DeviceKind::kCuda),
      has_dead_edge_(request.problem.has_dead_edge()),
      has_walls_(request.problem.has_walls()),
      lanes_(is_gpu_ ? kWarpLanes : std::max(request.device.vector_bits / kWordBits, 8)),
      config_(request.config ? *request.config : default_config(request)) {
  check_config();
  for (const int depth : depths(request.device.kind)) launches_[depth] = make_launches(depth);
}

std::vector<int> StagedKernel::depths(DeviceKind /*kind*/) const {
  return config_.fused_steps > 1 ? std::vector{config_.fused_steps, 1} : std::vector{1};
}

std::vector<StagedKernel::Launch> StagedKernel::make_launches(int depth) const {
  const std::size_t stages = program_.stages.size();
  const std::size_t together = !has_walls_ && fused(depth, config_.unroll) != nullptr ? stages : 1;
  std::vector<Launch> all;
  for (std::size_t first = 0; first < stages; first += together) {
    StepRequest request{first, first + together, depth, false, config_.unroll, has_dead_edge_};
    Launch launch{fmt::format("staged_{}_{}", depth, first),
                  {&step_program(program_, request)},
                  0,
                  request.end_stage == stages ? depth : 0};
    request.starts_odd = program_.alternates;
    launch.steps[1] = &step_program(program_, request);
    for (std::size_t stage = first; stage < request.end_stage; ++stage)
      launch.reach += depth * program_.stages[stage].radius;
    launch.leads_undrawn = launch.steps[0]->leads_undrawn();
    all.push_back(launch);
  }
  return all;
}

bool StagedKernel::has_seam(const Problem& problem) const {
  return !program_.masks.empty() && problem.wraps(kX) && problem.size[kX] % kernel::kGroupCells != 0;
}

std::vector<Index> StagedKernel::phase_margins(int depth) const {
  const std::vector<Launch>& all = launches(depth);
  std::vector<Index> margins(all.size());
  for (std::size_t later = all.size() - 1; later > 0; --later) margins[later - 1] = margins[later] + all[later].reach;
  return margins;
}

std::vector<Program> StagedKernel::programs(const Plan& plan, const DeviceDescription& device) const {
  const Problem& problem = plan.problem();
  const int dimensions = problem.dimensions();
  const std::string constants = fmt::format(
      "namespace halocell::kernel {{\n"
      "constexpr int kDimensions = {}, kStripLanes = {}, kMasks = {}, kUniforms = {}, kThreads = {}, kResidentBlocks = "
      "{};\n"
      "constexpr bool kDeadX = {}, kDeadRows = {}, kDeadLayers = {}, kHasSeam = {}, kHasReplicas = {}, kAlternates = "
      "{}, kIsScheduled = {};\n}}\n",
      dimensions, lanes_, program_.masks.size(), program_.uniforms.size(), is_gpu_ ? config_.block_size : 0,
      is_gpu_ ? resident_threads() / config_.block_size : 0, problem.is_dead(kX),
      problem.is_dead(stream_axis(dimensions)), problem.is_dead(layer_axis(dimensions)), has_seam(problem),
      dimensions < 3 && problem.size[kZ] > 1, program_.alternates, problem.changes_parameters());
  std::vector<Program> all;
  Generated generated{{"kernels/staged/templates/strip.hpp"}};
  std::string entries;
  for (const int depth : depths(device.kind)) {
    for (const Launch& launch : launches(depth)) {
      const std::string even = launch.entry + "_even";
      const std::string odd = program_.alternates ? launch.entry + "_odd" : even;
      generated.code +=
          step_source(even, program_, launch, false) + (odd != even ? step_source(odd, program_, launch, true) : "");
      entries += fmt::format(" HALOCELL_LAUNCH({}, {}, {})", launch.entry, even, odd);
    }
    // A GPU's are compiled side by side.
    if (!is_gpu_ && depth > 1) continue;
    generated.code += "#define HALOCELL_LAUNCHES" + std::exchange(entries, "") + "\n";
    all.push_back(
        program_of(is_gpu_ ? "kernels/staged/templates/staged.cu" : "kernels/staged/templates/staged_host.cpp",
                   generated, device));
    all.back().files["generated_constants.hpp"] = constants;
    generated.code.clear();
  }
  return all;
}

std::unique_ptr<Stepper> StagedKernel::load(const Plan& plan, const std::vector<std::string>& binaries,
                                            Device& device) const {
  std::vector<Binary> modules;
  for (const int depth : depths(plan.device().kind)) {
    if (modules.size() < binaries.size()) modules.push_back({binaries[modules.size()], {}});
    for (const Launch& launch : launches(depth)) modules.back().entries.push_back(launch.entry);
  }
  return staged_stepper(plan, *this, device, load_entries(device, modules, config_.block_size, Start::kEarly));
}

}  // namespace halocell::kernels
