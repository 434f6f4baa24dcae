// What a division will take: from the tuner's timings, or without them from a count of its instructions and bytes.
#pragma once

#include "workloads/common/forecast.hpp"
#include "workloads/divide/setup.hpp"

namespace halocell::workloads::division {

inline constexpr WorkName kDividing{"divide_seconds", "dividing"};

struct RunForecast {
  /// What the run is to take.
  Config config;
  /// Its stepping is the dividing. Of its job, only the placement is set.
  model::Forecast times;
};

/// It needs no device.
RunForecast forecast(const Setup& setup, const model::Machine& machine, const Placement& placement, Reporter& reporter);

}  // namespace halocell::workloads::division
