// Finds a variant's fastest config on a device, and times it at many sizes for forecasts.
#pragma once

#include "workloads/common/hardware.hpp"
#include "workloads/vlasov/timings.hpp"

namespace halocell::workloads::vlasov {

struct Trial {
  Config config;
  double particle_steps_per_second = 0;
};

struct Tuning {
  /// In each of the trials, of which the first is that of the config that it started from.
  Index particles = 0;
  std::vector<Trial> trials;
  Timings timings;
};

/// On the hardware's one device. No config is begun after `seconds`.
Tuning tune_cluster(const Hardware& hardware, Variant variant, const Config& first, double seconds, Reporter& reporter);

}  // namespace halocell::workloads::vlasov
