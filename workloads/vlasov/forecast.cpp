#include "workloads/vlasov/forecast.hpp"

#include <cmath>

#include "device/jit/cache.hpp"
#include "model/presets.hpp"
#include "workloads/vlasov/outputs.hpp"

namespace halocell::workloads::vlasov {
namespace {

/// How many times as long the device takes over a particle as the one that was timed.
double slowness(const Timings& timings, const model::Machine& machine, const DeviceDescription& device) {
  const double by_processors = real(timings.device.processors) / device.processors;
  if (!machine.is_gpu() || timings.device.name == device.name) return by_processors;
  return std::max(by_processors, model::measured_h100().constants.memory_bytes_per_second() /
                                     machine.constants.memory_bytes_per_second());
}

std::vector<std::string> unmeasured_in(const Timings& timings, const Config& config, const Problem& problem,
                                       const DeviceDescription& device, Index devices) {
  std::vector<std::string> parts;
  if (!timings.are_of(device)) {
    parts.emplace_back("this device, which 'halocell tune vlasov' would time");
  } else if (config != timings.config) {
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
  times.checkpoint_seconds =
      c.checkpoint_seconds + real(checkpoint_bytes(setup.problem)) / c.checkpoint_bytes_per_second;
  const api::Checkpoints& request = outputs.checkpoint;
  const double along_the_way = request.every_seconds ? std::floor(times.step_seconds / *request.every_seconds) : 0;
  const double files = (outputs.particles ? 1 : 0) + (request ? along_the_way + (request.at_end ? 1 : 0) : 0);
  times.parts.output_seconds = files * times.checkpoint_seconds;
  add_start_and_totals(machine, load_seconds * real(setup.problem.particles) / real(placement.ranks), compiles, times);
}

}  // namespace

RunForecast forecast(const Setup& setup, const model::Machine& machine, const Placement& placement,
                     Reporter& reporter) {
  const Problem& problem = setup.problem;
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
  times.round_seconds = shared_step_seconds(step + sorting, problem.sums_bytes(), machine, placement);
  times.step_seconds = real(setup.steps) * times.round_seconds;
  times.unmeasured = unmeasured_in(timings, config, problem, device, placement.devices());
  times.bytes_per_device = problem.device_bytes(placement.devices());
  judge(machine, times);
  times.fits = times.fits && problem.can_share(placement.devices());
  const double load_seconds = timings.load_seconds * (machine.is_gpu() ? 1 : slowness(timings, machine, device));
  add_overheads(setup, machine, load_seconds, !KernelCache().holds(programs_of(config, device).front()), times);
  return {config, times};
}

}  // namespace halocell::workloads::vlasov
