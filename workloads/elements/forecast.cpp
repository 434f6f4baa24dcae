#include "workloads/elements/forecast.hpp"

#include "workloads/elements/estimate.hpp"
#include "workloads/elements/timings.hpp"

namespace halocell::workloads::fem {
namespace {

/// Nominal, for one thread of a host.
constexpr double kPatternValuesPerSecond = 1e8;
constexpr double kMeshCornersPerSecond = 2e7;
constexpr double kTextEntriesPerSecond = 8e6;

struct ShapeForecast {
  Config config;
  double kernel_seconds = 0;
  double prepare_seconds = 0;
  const char* unmeasured = nullptr;
};

/// Timings of another config, or of other processors, are scaled as the model has it.
ShapeForecast forecast_shape(const Kind& kind, Index elements, const Wishes& wishes, const model::Machine& machine,
                             const DeviceDescription& device, Reporter& reporter) {
  const std::optional<Timings> timings = timings_for(device, kind, reporter);
  const Config config = config_for(wishes, timings ? std::optional(timings->config) : std::nullopt, kind, device);
  const double estimate = estimate_element(kind, config, machine, device).both();
  const char* untimed = "such elements on this device, which 'halocell tune elements' would time";
  if (!timings) {
    const double launches = machine.is_gpu() ? 3 * machine.constants.host_round_seconds : 0;
    return {config, launches + real(elements) * estimate,
            real(elements * matrix_values_of(kind.shape)) / kPatternValuesPerSecond, untimed};
  }
  DeviceDescription timed = device;
  timed.processors = timings->device.processors;
  const Config winner = config_for({}, timings->config, kind, device);
  const double scale = estimate / estimate_element(kind, winner, machine, timed).both();
  return {config, scale * seconds_at(timings->kernel_seconds, elements), seconds_at(timings->prepare_seconds, elements),
          timings->device != TimedDevice::of(device) ? untimed
          : config != timings->config                ? "this kernel config"
                                                     : nullptr};
}

double output_seconds(const Setup& setup, const model::Machine& machine) {
  const double entries = real(setup.size.likely_entries());
  const double local_values = real(std::max(setup.size.elements[0] * matrix_values_of(scheme::kTetrahedron),
                                            setup.size.elements[1] * matrix_values_of(scheme::kPrism)));
  return (setup.spec.matrix ? entries / kTextEntriesPerSecond : 0) +
         (entries + (setup.wants_local() ? local_values : 0)) / kPatternValuesPerSecond +
         (setup.spec.local ? 8 * local_values / machine.constants.checkpoint_bytes_per_second : 0);
}

}  // namespace

RunForecast forecast(const Setup& setup, const model::Machine& machine, const Placement& placement,
                     Reporter& reporter) {
  const DeviceDescription device = device_of(machine, placement);
  // Slices share a GPU's memory, or take turns on a rank's threads.
  DeviceDescription whole = device;
  if (machine.is_gpu()) whole.processors *= static_cast<int>(placement.slices);
  const MeshSize part = largest_part(setup.size, placement.devices());
  RunForecast run{.times = {.job = {.placement = placement}}};
  model::Forecast& times = run.times;
  double load_seconds = 0;
  bool compiles = false;
  for (const Shape shape : kElementShapes) {
    if (part.elements[shape] == 0) continue;
    const Kind kind{shape, setup.coefficients.equation};
    const ShapeForecast own = forecast_shape(kind, part.elements[shape], setup.wishes, machine, device, reporter);
    const ShapeForecast together = placement.slices == 1 ? own
                                                         : forecast_shape(kind, part.elements[shape] * placement.slices,
                                                                          setup.wishes, machine, whole, reporter);
    run.configs[shape] = own.config;
    times.step_seconds += std::max(own.kernel_seconds, together.kernel_seconds);
    load_seconds +=
        own.prepare_seconds * real(placement.devices_per_rank) +
        (setup.spec.mesh ? real(setup.size.elements[shape] * corners_of(shape)) / kMeshCornersPerSecond : 0);
    compiles = compiles || !KernelCache().holds(integration_program(kind, own.config, device));
    if (own.unmeasured != nullptr && std::ranges::count(times.unmeasured, own.unmeasured) == 0)
      times.unmeasured.emplace_back(own.unmeasured);
  }
  if (placement.devices() > 1) times.unmeasured.emplace_back("several devices at once");
  times.bytes_per_device = device_bytes_for(part, setup.coefficients.equation);
  judge(machine, times);
  times.parts.output_seconds = output_seconds(setup, machine);
  add_start_and_totals(machine, load_seconds + (setup.spec.repeats - 1) * times.step_seconds, compiles, times);
  return run;
}

}  // namespace halocell::workloads::fem
