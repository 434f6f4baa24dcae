#include "workloads/vlasov/forecast.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <set>

#include "base/json_text.hpp"
#include "base/table.hpp"
#include "base/text.hpp"
#include "device/jit/cache.hpp"
#include "model/automaton/work.hpp"
#include "model/core/round.hpp"
#include "model/presets.hpp"
#include "workloads/common/sum_stages.hpp"
#include "workloads/vlasov/outputs.hpp"

namespace halocell::workloads::vlasov {
namespace {

/// How many times as long the device takes over a particle as the one that was timed.
double slowness(const Timings& timings, const model::Machine& machine, const DeviceDescription& device) {
  const double by_processors = real(timings.processors) / device.processors;
  if (!machine.is_gpu() || timings.device == device.name) return by_processors;
  return std::max(by_processors, model::measured_h100().constants.memory_bytes_per_second() /
                                     machine.constants.memory_bytes_per_second());
}

/// A step in which each device works for so long, and then all add up their sums.
double shared_step_seconds(double work_seconds, const Problem& problem, const model::Machine& machine,
                           const Placement& placement) {
  const std::vector<SumStage> stages = sum_stages(placement.devices());
  double seconds = stages.empty() ? work_seconds : 0;
  for (const SumStage& stage : stages) {
    model::Round round{.nodes = placement.nodes(),
                       .blocks_per_rank = placement.devices_per_rank,
                       .blocks_per_gpu = machine.is_gpu() ? placement.slices : 0,
                       .is_staged = machine.is_gpu() && !placement.mpi_device_buffers};
    round.schedule.device_seconds = {stage.stride == 1 ? work_seconds : 0, 0, machine.constants.submit_seconds};
    if (placement.ranks > 1) round.schedule.spread = machine.spread;
    for (Index device = 0; device < placement.devices_per_node(); ++device) {
      std::vector<model::RoutedMessage>& messages = round.messages.emplace_back();
      for (const Index peer : stage.peers_of(device))
        messages.push_back({model::route_between(placement, machine.device.kind, peer, device),
                            real(problem.sums_bytes()), peer - device});
    }
    seconds += model::time_round(machine.interconnect, round).seconds();
  }
  return seconds;
}

std::vector<std::string> unmeasured_in(const Timings& timings, const Config& config, const Problem& problem,
                                       const DeviceDescription& device, Index devices) {
  std::vector<std::string> parts;
  if (!timings.are_of(device)) {
    parts.emplace_back("this device, which 'halocell tune vlasov' would time");
  } else if (format_config(config) != format_config(timings.config)) {
    parts.emplace_back("this kernel config");
  }
  if (problem.variant < Variant::kAtomics)
    parts.emplace_back("how this variant's atomics collide as the particles mix");
  if (devices > 1) parts.emplace_back("the sum over the devices");
  return parts;
}

void add_overheads(const Setup& setup, const model::Machine& machine, double load_seconds, bool compiles,
                   model::Forecast& times) {
  const model::Constants& c = machine.constants;
  const Placement& placement = times.job.placement;
  const api::VlasovOutputs& outputs = setup.spec.outputs;
  const bool starts_nccl = placement.devices() > 1 && placement.between_ranks == TransportKind::kNccl;
  times.parts.startup_seconds = c.start_seconds + (placement.ranks > 1 ? c.mpi_start_seconds : 0) +
                                (starts_nccl ? c.nccl_start_seconds : 0) +
                                load_seconds * real(setup.problem.particles) / real(placement.ranks);
  times.parts.compile_seconds = compiles ? c.compile_seconds : 0;
  times.checkpoint_seconds =
      c.checkpoint_seconds + real(checkpoint_bytes(setup.problem)) / c.checkpoint_bytes_per_second;
  const api::Checkpoints& request = outputs.checkpoint;
  const double along_the_way = request.every_seconds ? std::floor(times.step_seconds / *request.every_seconds) : 0;
  const double files = (outputs.particles ? 1 : 0) + (request ? along_the_way + (request.at_end ? 1 : 0) : 0);
  times.parts.output_seconds = files * times.checkpoint_seconds;
  times.total_seconds =
      times.step_seconds + times.parts.startup_seconds + times.parts.compile_seconds + times.parts.output_seconds;
  times.node_hours = real(placement.nodes()) * times.total_seconds / 3600;
  times.gpu_hours = machine.is_gpu() ? real(placement.devices() / placement.slices) * times.total_seconds / 3600 : 0;
}

}  // namespace

DeviceDescription device_of(const model::Machine& machine, const Placement& placement) {
  DeviceDescription device = machine.device;
  device.processors = placement.processors;
  return device;
}

RunForecast forecast(const Setup& setup, const model::Machine& machine, const Placement& placement,
                     Reporter& reporter) {
  const Problem& problem = setup.problem;
  problem.check_shares(placement.devices());
  const DeviceDescription device = device_of(machine, placement);
  const Timings timings = timings_for(device, problem.variant, reporter);
  const Config config = config_for(setup.config, timings, device);

  const double particles = real(ceil_div(problem.particles, placement.devices())) * slowness(timings, machine, device);
  const double on_trial_grid = timings.step_seconds.at(particles);
  const double for_own_grid = timings.grid_seconds.at(real(problem.cells)) - timings.grid_seconds.at(kTrialCells);
  constexpr double kLeastShare = 0.1;  // Against noise in that difference.
  const double step = std::max(on_trial_grid + for_own_grid, kLeastShare * on_trial_grid);
  const Index sorts = problem.sorts() ? std::max<Index>(setup.steps - 1, 0) / config.steps_between_sorts(problem) : 0;
  const double sorting = real(sorts) * timings.sort_seconds.at(particles) / real(std::max<Index>(setup.steps, 1));

  model::Forecast times{.job = {.placement = placement}};
  times.round_seconds = shared_step_seconds(step + sorting, problem, machine, placement);
  times.step_seconds = real(setup.steps) * times.round_seconds;
  times.unmeasured = unmeasured_in(timings, config, problem, device, placement.devices());
  times.grade = times.unmeasured.empty() ? model::Grade::kCalibrated : model::Grade::kEstimated;
  times.bytes_per_device = problem.device_bytes(placement.devices());
  const Index sharers = machine.is_gpu() ? placement.slices : placement.devices_per_node();
  times.fits = real(sharers) * real(times.bytes_per_device) <= machine.memory_bytes;
  const double load_seconds = timings.load_seconds * (machine.is_gpu() ? 1 : slowness(timings, machine, device));
  add_overheads(setup, machine, load_seconds, !KernelCache().holds(programs_of(config, device).front()), times);
  return {config, times};
}

api::VlasovForecast row_of(const model::Forecast& times) {
  const Placement& placement = times.job.placement;
  return {placement.nodes(),
          placement.devices(),
          times.step_seconds,
          times.total_seconds,
          times.bytes_per_device,
          times.fits,
          std::string(model::name_of(times.grade)),
          times.unmeasured};
}

nlohmann::ordered_json to_json(const api::VlasovForecast& row) {
  return {{"nodes", row.nodes},
          {"devices", row.devices},
          {"step_seconds", row.step_seconds},
          {"total_seconds", row.total_seconds},
          {"bytes_per_device", row.bytes_per_device},
          {"fits", row.fits},
          {"grade", row.grade},
          {"unmeasured", row.unmeasured}};
}

api::Report report_of(const std::vector<api::VlasovForecast>& rows) {
  Table table{{"nodes", "devices", "stepping", "in all", "memory of each", "grade"}};
  nlohmann::ordered_json json = nlohmann::ordered_json::array();
  std::set<std::string> unmeasured;
  for (const api::VlasovForecast& row : rows) {
    table.push_back({std::to_string(row.nodes), std::to_string(row.devices), format_seconds(row.step_seconds),
                     format_seconds(row.total_seconds),
                     format_bytes(real(row.bytes_per_device)) + (row.fits ? "" : " (does not fit)"), row.grade});
    json.push_back(to_json(row));
    unmeasured.insert(row.unmeasured.begin(), row.unmeasured.end());
  }
  return {
      aligned(table) + (unmeasured.empty() ? "" : fmt::format("Never measured: {}.\n", fmt::join(unmeasured, "; "))),
      json_text(json)};
}

}  // namespace halocell::workloads::vlasov
