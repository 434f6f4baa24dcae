// Searches for the fastest config of a problem's kernel, on the devices of this process.
#pragma once

#include "model/machine.hpp"
#include "simulation/devices.hpp"

namespace halocell::measure {

struct TuningRequest {
  /// Its steps do not count. A grid far larger than the devices need is timed on a part.
  Problem problem;
  simulation::DeviceRequest devices;
  /// For leaving out configs that cannot win. Without one, the model has its nominal constants.
  std::optional<model::Machine> machine;
  /// No config is begun after this long.
  double seconds = 60;
};

struct ConfigTrial {
  enum Verdict { kTimed, kForecastSlow, kSpills, kWrongCells };

  KernelConfig config;
  Verdict verdict = kTimed;
  KernelReport report;
  double cell_updates_per_second = 0;
};

struct Tuning {
  std::string tuning_class;
  /// The default config comes first.
  std::vector<ConfigTrial> trials;
  std::size_t winner = 0;
};

/// From the default config, it moves to the fastest nearby one until none is clearly faster. Each must give the default
/// config's checksum. Throws InputError.
Tuning tune(const TuningRequest& request, Reporter& reporter);

}  // namespace halocell::measure
