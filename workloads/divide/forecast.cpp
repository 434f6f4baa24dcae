#include "workloads/divide/forecast.hpp"

#include <cmath>

#include "device/jit/cache.hpp"
#include "workloads/divide/timings.hpp"

namespace halocell::workloads::division {
namespace {

/// Roughly, for a machine whose words are the problem's.
double instructions_for(const Problem& problem, const Cut& cut) {
  constexpr double kStep = 20;
  constexpr double kFold = 10;
  constexpr double kExactStep = 12;
  constexpr double kCopy = 3;
  constexpr double kNewDivisor = 100;
  const auto& [method, lanes, lane_words] = cut.form;
  const double scan = (2 + std::log2(lanes)) * kStep;
  const double reducing = method == scheme::kTakahashi ? scan : kFold + scan / lane_words;
  const double after = method == scheme::kJebelean ? kExactStep : method == scheme::kSerial ? kStep : 0;
  const double passes = method == scheme::kTakahashi && cut.has_pieces ? 2 : 1;
  const double for_word = 2 * kCopy + (method == scheme::kSerial && !cut.has_pieces ? 0 : passes * reducing) + after;
  const double for_lane = kStep + (problem.is_varying ? kNewDivisor + scan : 0);
  const double segments = real(ceil_div(problem.words, cut.segment_words()));
  return real(problem.count) * (for_word * segments * real(cut.segment_words()) + for_lane * lanes);
}

/// The longer of the arithmetic, at a nominal rate, and a GPU's traffic with its memory.
double estimated_seconds(const Problem& problem, const Cut& cut, const model::Machine& machine, int processors) {
  constexpr double kThreadRate = 1e10;
  constexpr double kMultiprocessorRate = 1.1e11;
  constexpr double kWideWordCost = 1.6;
  const double instructions = instructions_for(problem, cut) / processors;
  if (!machine.is_gpu()) return instructions / kThreadRate;
  const double bytes = real(problem.device_bytes());
  const double share = real(processors) / machine.device.processors;
  return machine.constants.launch_seconds +
         std::max(instructions * (problem.word_bytes == 8 ? kWideWordCost : 1) / kMultiprocessorRate,
                  bytes / (std::min(share, 1.0) * machine.constants.memory_bytes_per_second()));
}

}  // namespace

RunForecast forecast(const Setup& setup, const model::Machine& machine, const Placement& placement,
                     Reporter& reporter) {
  const DeviceDescription device = device_of(machine, placement);
  const Problem& problem = setup.problem;
  const Problem part = largest_part(problem, placement.devices());
  const bool is_shared = shares_one_number(problem, placement.devices());
  const std::optional<Timings> timings = timings_for(device, Kind::of(problem), reporter);
  const Config config =
      config_for(setup.wishes, timings ? std::optional(timings->config) : std::nullopt, problem, device);
  const Cut cut(problem, config);

  model::Forecast times{.job = {.placement = placement}};
  double seconds = estimated_seconds(part, cut, machine, device.processors);
  if (timings) {
    const Cut timed(problem, timings->config);
    seconds *= timings->seconds_for(part) / estimated_seconds(part, timed, machine, timings->device.processors);
  }
  // The first of two passes reads the words, and writes none.
  if (is_shared) seconds *= 1.5;
  if (!timings || timings->device != TimedDevice::of(device)) {
    times.unmeasured.emplace_back("such numbers on this device, which 'halocell tune divide' would time");
  } else if (config != timings->config) {
    times.unmeasured.emplace_back("this kernel config");
  }
  if (placement.devices() > 1) times.unmeasured.emplace_back("several devices at once");
  times.round_seconds = is_shared ? shared_step_seconds(seconds, problem.word_bytes, machine, placement) : seconds;
  times.step_seconds = times.round_seconds;
  times.bytes_per_device = part.device_bytes();
  judge(machine, times);

  // Numbers come and go at about the speed of a checkpoint.
  const double per_byte = 1 / machine.constants.checkpoint_bytes_per_second;
  times.parts.output_seconds = (setup.spec.quotient ? real(problem.bytes()) * per_byte : 0);
  add_start_and_totals(machine, real(part.bytes()) * per_byte + (setup.spec.repeats - 1) * times.step_seconds,
                       !KernelCache().holds(program_of(problem, cut, device)), times);
  return {config, times};
}

}  // namespace halocell::workloads::division
