// What a run will take, from the tuner's timings of one device and the model's links between them.
#pragma once

#include "workloads/common/forecast.hpp"
#include "workloads/vlasov/setup.hpp"
#include "workloads/vlasov/timings.hpp"

namespace halocell::workloads::vlasov {

inline constexpr WorkName kStepping{"step_seconds", "stepping"};

struct RunForecast {
  /// That the run is to take.
  Config config;
  /// Of its job, only the placement is set. It has no ranges.
  model::Forecast times;
};

/// For all the steps, though a collapse ends a run sooner. It needs no device.
RunForecast forecast(const Setup& setup, const model::Machine& machine, const Placement& placement, Reporter& reporter);

}  // namespace halocell::workloads::vlasov
