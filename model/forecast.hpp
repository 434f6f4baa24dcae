// What a job will take on a machine, how sure that is, and why.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/machine.hpp"

namespace halocell::model {

/// The first six add up to the stepping, and all of them to the whole run.
struct TimeParts {
  double compute_seconds = 0;
  double redundant_seconds = 0;
  double packing_seconds = 0;
  double exposed_seconds = 0;
  double launch_seconds = 0;
  double waiting_seconds = 0;
  double startup_seconds = 0;
  double compile_seconds = 0;
  double output_seconds = 0;

  struct Name {
    std::string_view key;
    std::string_view words;
    double TimeParts::*member;
  };
  static constexpr std::size_t kSteppingParts = 6;
  static const std::array<Name, 9> kNames;

  /// All of the stepping but the passes. A record measures it as packing and waiting.
  double communication_seconds() const { return packing_seconds + exposed_seconds + launch_seconds + waiting_seconds; }
};

struct Forecast {
  /// With its layout settled.
  Job job;
  Grade grade = Grade::kEstimated;
  /// Its grade, and whatever else makes it less sure.
  std::string kind;
  /// Names the site's runs that are enough like it for their misses to give its range.
  std::string peers;
  /// How many those are. With 0, its range is the one that halocell ships for its kind.
  std::size_t own_misses = 0;
  double step_seconds = 0;
  /// Nine runs in ten should step for between these times.
  double low_seconds = 0;
  double high_seconds = 0;
  double total_seconds = 0;
  double low_total_seconds = 0;
  double high_total_seconds = 0;
  /// All other times are for computing every cell. This is with what a trial of the run skipped.
  std::optional<double> likely_step_seconds;
  double round_seconds = 0;
  TimeParts parts;
  /// One exchange of a full halo, hidden or not.
  double exchange_seconds = 0;
  /// Writing and verifying one checkpoint, whether or not the job asks for any.
  double checkpoint_seconds = 0;
  std::string bottleneck;

  Index bytes_per_device = 0;
  bool fits = true;
  /// The stepping time of one such device, over the count of devices.
  double ideal_seconds = 0;
  /// The stepping time with its estimated links at their best and at their worst. All other errors would change the
  /// ideal too.
  double best_link_seconds = 0;
  double worst_link_seconds = 0;
  double gpu_hours = 0;
  double node_hours = 0;

  /// What the forecast leans on that no calibration measured.
  std::vector<std::string> unmeasured;
  /// The stepping time at other bandwidths, where the network is an estimate.
  std::optional<double> half_bandwidth_seconds;
  std::optional<double> double_bandwidth_seconds;

  double efficiency() const { return step_seconds > 0 ? ideal_seconds / step_seconds : 1; }
};

/// Of several runs together.
struct Cost {
  double gpu_hours = 0;
  double node_hours = 0;
  /// The ends of their ranges added up: in GPU-hours, or without GPUs in node-hours.
  double low_hours = 0;
  double high_hours = 0;

  /// A launcher may hold its devices for up to `slack_seconds` more.
  void add(const Forecast& forecast, double slack_seconds = 0);
};

/// Chooses what the job's layout leaves open. Throws InputError as Plan does.
Forecast forecast(const Machine& machine, Job job);

/// How far a finished run missed it.
Miss miss_of(const Forecast& forecast, double step_seconds, double total_seconds);

}  // namespace halocell::model
