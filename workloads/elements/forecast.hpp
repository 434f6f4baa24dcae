// The configs that a run of finite elements would take, and its time.
#pragma once

#include "workloads/common/forecast.hpp"
#include "workloads/elements/setup.hpp"

namespace halocell::workloads::fem {

inline constexpr WorkName kKernels{"kernel_seconds", "kernels"};

struct RunForecast {
  ByShape<Config> configs;
  /// Its step_seconds are those of integration and assembly.
  model::Forecast times;
};

RunForecast forecast(const Setup& setup, const model::Machine& machine, const Placement& placement, Reporter& reporter);

}  // namespace halocell::workloads::fem
