// Searches for the fastest shape of a problem's kernel, on the devices of this process.
#pragma once

#include "model/machine.hpp"
#include "simulation/devices.hpp"

namespace halocell {

struct TuningRequest {
  /// Its steps do not count. A grid far larger than the devices need is timed on a part.
  Problem problem;
  DeviceRequest devices;
  /// For leaving out shapes that cannot win. Without one, the model has its nominal constants.
  std::optional<model::Machine> machine;
  /// No shape is begun after this long.
  double seconds = 60;
};

struct ShapeTrial {
  enum Verdict { kTimed, kForecastSlow, kSpills, kWrongCells };

  KernelShape shape;
  Verdict verdict = kTimed;
  KernelReport report;
  double cell_updates_per_second = 0;
};

struct Tuning {
  std::string tuning_class;
  /// The default shape comes first.
  std::vector<ShapeTrial> trials;
  std::size_t winner = 0;
};

/// From the default shape, it moves to the fastest nearby one until none is clearly faster. Each must give the default
/// shape's checksum. Throws InputError.
Tuning tune(const TuningRequest& request, Reporter& reporter);

}  // namespace halocell
