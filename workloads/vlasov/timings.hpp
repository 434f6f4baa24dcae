// What the tuner has found for a variant on a device: the config that won, and how long its parts take.
#pragma once

#include "tune/winners.hpp"
#include "workloads/common/timings.hpp"
#include "workloads/vlasov/problem.hpp"

namespace halocell::workloads::vlasov {

/// The cells of the trials that vary the particles.
inline constexpr Index kTrialCells = 1024;

struct Timings {
  TimedDevice device;
  Variant variant = Variant::kFused;
  Config config;
  /// By the particles: the seconds of a step without sorting, and of a sort.
  model::Curve step_seconds;
  model::Curve sort_seconds;
  /// By the cells: the seconds of a step of few particles.
  model::Curve grid_seconds;
  /// To make a particle and hand it to the device.
  double load_seconds = 0;
  /// It is not this user's, but came with halocell.
  bool is_built_in = false;

  /// Whether they are of just such a device. The name of a CPU says too little for those that are built in.
  bool are_of(const DeviceDescription& other) const;
};

inline constexpr tune::Winners kTunedClusters{"tuned-vlasov", "timings"};

/// As kTunedClusters keeps it, under that name.
std::string class_of(const Timings& timings);
nlohmann::ordered_json to_json(const Timings& timings);
/// Throws InputError.
Timings read_timings(const JsonReader& json);

/// The nearest to that device: this user's own of it, or of another count of its processors, or else those built in.
Timings timings_for(const DeviceDescription& device, Variant variant, Reporter& reporter);

/// The one that was asked for, or else tuned for the device, or else the default.
Config config_for(const std::optional<Config>& asked, const Timings& timings, const DeviceDescription& device);

}  // namespace halocell::workloads::vlasov
