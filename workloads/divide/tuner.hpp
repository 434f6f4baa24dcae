// Finds the fastest config for each kind of division on a device, and times it at many sizes for forecasts.
#pragma once

#include "workloads/common/hardware.hpp"
#include "workloads/divide/timings.hpp"

namespace halocell::workloads::division {

struct Trial {
  Config config;
  double words_per_second = 0;
};

struct Tuning {
  Timings timings;
  /// The first is of the default config.
  std::vector<Trial> trials;
};

/// On the hardware's one device. Each kind's timings are kept as soon as it has them.
std::vector<Tuning> tune_divisions(const Hardware& hardware, const api::DivisionTuningSpec& spec, Reporter& reporter);

}  // namespace halocell::workloads::division
