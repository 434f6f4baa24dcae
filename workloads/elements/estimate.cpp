#include "workloads/elements/estimate.hpp"

#include <algorithm>
#include <cmath>

namespace halocell::workloads::fem {
namespace {

constexpr double kLogicLanes = 64;
constexpr double kWarpSchedulers = 4;

/// What a multiprocessor has, by NVIDIA's tables of compute capabilities.
struct Multiprocessor {
  /// For 64-bit reals.
  double real_lanes;
  double shared_bytes;
  double warps;
};

Multiprocessor multiprocessor_of(const std::string& target) {
  if (target.starts_with("sm_90") || target.starts_with("sm_100")) return {64, 228 * 1024, 64};
  if (target == "sm_80") return {32, 164 * 1024, 64};
  if (target == "sm_70") return {32, 96 * 1024, 64};
  return target == "sm_75" ? Multiprocessor{2, 64 * 1024, 32} : Multiprocessor{2, 100 * 1024, 48};
}

/// For one element.
struct Counts {
  Counts(const Kind& kind, const Config& config) {
    const double n = real(corners_of(kind.shape));
    const bool is_prism = kind.shape == scheme::kPrism;
    const double full = kind.equation == scheme::kPoisson ? 0 : 1;
    const double points = is_prism ? n : 1;
    const double known_terms = is_prism ? 7.0 / 3 : 1.5;
    const double row_terms = config.order == scheme::kQss ? known_terms : 3;
    const double entry_terms = config.order == scheme::kSsq ? 3 : known_terms;
    arithmetic = 3 * n + points * ((is_prism ? 33 : 0) + 60 + 50 * full) + n * n * (3 * row_terms + 4 * full + 1) +
                 n * n * n * (entry_terms + full);
    const double factors = full > 0 ? scheme::kFullFactors : scheme::kPoissonFactors;
    const auto add = [&](scheme::Array array, double uses) { shared += (config.shared & array) != 0 ? uses : 0; };
    add(scheme::kGeometry, (4 + points) * 3 * n);
    add(scheme::kCoefficients, scheme::kCoefficientCount + points * 38);
    add(scheme::kGradients,
        points * factors + n * n * (config.order == scheme::kSsq ? n : 1) * (3 * row_terms + 4 * full + 1));
    add(scheme::kMatrix, n * (n + 1) * (2 * n + 2));
    if (config.is_interleaved) return;
    const auto unless_shared = [&](scheme::Array array) {
      return (config.shared & array) != 0 ? 0 : real(held_values(array, kind, config));
    };
    scattered_loads = unless_shared(scheme::kGeometry) + unless_shared(scheme::kCoefficients);
    // From shared memory, a whole matrix leaves in full lines, and a row in about two sectors.
    const bool joins_stores = (config.shared & scheme::kMatrix) != 0 && config.order != scheme::kSsq;
    scattered_stores = n * (n + 1) * (!joins_stores ? 1 : config.order == scheme::kQss ? 0 : 0.4);
  }

  double arithmetic = 0;
  double shared = 0;
  /// Those that a warp's threads make to 32 different lines.
  double scattered_loads = 0;
  double scattered_stores = 0;
};

KernelReport likely_report(const Kind& kind, const Config& config) {
  constexpr Index kMaxRegisters = 255;
  Index registers = 40 - 2 * shared_values(kind, config);
  for (const scheme::Array array : {scheme::kGeometry, scheme::kCoefficients, scheme::kGradients, scheme::kMatrix})
    registers += 2 * held_values(array, kind, config);
  return {static_cast<int>(std::min(registers, kMaxRegisters)),
          static_cast<int>(4 * std::max<Index>(registers - kMaxRegisters, 0))};
}

/// Gathering writes the corners. The sums read each value and its place, and have a start, a target and a result.
double assembly_bytes(const Kind& kind) {
  const double sums = kind.shape == scheme::kPrism ? 11 : 2.7;
  return 32 * real(corners_of(kind.shape)) + 12 * real(matrix_values_of(kind.shape)) + 16 * sums;
}

/// The longer of the multiprocessors' work and the memory's, with a rounded corner. The five constants are fitted to
/// the trials on an H100 and on a slice of one.
StepSeconds estimate_on_gpu(const Kind& kind, const Config& config, const model::Machine& machine,
                            const DeviceDescription& device, const KernelReport& report) {
  constexpr double kSharedValuesPerCycle = 23;
  constexpr double kScatteredLoadCycles = 0.25;
  constexpr double kScatteredStoreBytes = 46;
  constexpr double kLoneWarpsWaiting = 0.43;
  constexpr double kCornerSharpness = 4.7;
  const Multiprocessor unit = multiprocessor_of(device.target);
  const double cycles_per_second = machine.constants.gates_per_second / kLogicLanes * device.processors;
  const double bytes_per_second = machine.constants.memory_bytes_per_second();
  const Counts counts(kind, config);
  const double corners = real(corners_of(kind.shape));
  const double spilled = report.local_bytes / 8.0 * (corners + 1);
  const double cycles = counts.arithmetic / unit.real_lanes + (counts.shared + spilled) / kSharedValuesPerCycle +
                        kScatteredLoadCycles * counts.scattered_loads + counts.scattered_stores;
  const double threads = std::min({real(device.registers_per_processor) / report.registers, unit.warps * kWarpLanes,
                                   unit.shared_bytes / (8 * real(shared_values(kind, config)) + 16)});
  const double working = cycles * (1 + kLoneWarpsWaiting / std::max(threads / kWarpLanes / kWarpSchedulers, 1.0));
  const double moving = real(kind.element_bytes()) + kScatteredStoreBytes * counts.scattered_stores;
  const double powers =
      std::pow(working / cycles_per_second, kCornerSharpness) + std::pow(moving / bytes_per_second, kCornerSharpness);
  const double summing = real(matrix_values_of(kind.shape)) * corners / 4;
  return {std::pow(powers, 1 / kCornerSharpness),
          std::max(assembly_bytes(kind) / bytes_per_second, summing / cycles_per_second)};
}

StepSeconds estimate_on_cpu(const Kind& kind, const Config& config, const model::Machine& machine, int threads) {
  constexpr double kThreadInstructionsPerSecond = 5e9;
  constexpr double kThreadBytesPerSecond = 1.5e10;
  constexpr double kInstructionsOfATerm = 8;
  const Counts counts(kind, config);
  const double instructions_per_second = kThreadInstructionsPerSecond * threads;
  const double bytes_per_second =
      std::min(kThreadBytesPerSecond * threads, machine.constants.memory_bytes_per_second());
  const double instructions =
      counts.arithmetic * 64 / config.vector_bits + 2 * (counts.scattered_loads + counts.scattered_stores);
  return {instructions / instructions_per_second + real(kind.element_bytes()) / bytes_per_second,
          std::max(kInstructionsOfATerm * real(matrix_values_of(kind.shape)) / instructions_per_second,
                   assembly_bytes(kind) / bytes_per_second)};
}

}  // namespace

StepSeconds estimate_element(const Kind& kind, const Config& config, const model::Machine& machine,
                             const DeviceDescription& device, const std::optional<KernelReport>& report) {
  if (device.kind != DeviceKind::kCuda) return estimate_on_cpu(kind, config, machine, device.processors);
  return estimate_on_gpu(kind, config, machine, device, report.value_or(likely_report(kind, config)));
}

}  // namespace halocell::workloads::fem
