// What a finished run says about itself.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/kernel_config.hpp"
#include "plan/partition.hpp"
#include "plan/placement.hpp"
#include "plan/problem.hpp"

namespace halocell {

/// Sums over cells, which any layout adds up to the same.
struct Totals {
  std::uint64_t population = 0;
  std::uint64_t checksum = 0;

  friend bool operator==(const Totals&, const Totals&) = default;
};

/// Where a device's stepping time went. Transfer runs beside the others; waiting is the part that nothing hid.
struct PhaseTimes {
  double interior_seconds = 0;
  double boundary_seconds = 0;
  double packing_seconds = 0;
  double transfer_seconds = 0;
  double waiting_seconds = 0;
  /// Short rounds are only sampled. The times above are the shares in this many, scaled to the whole run.
  Index timed_rounds = 0;
};

/// A device, and the share by which it takes longer than the others.
using SlowDevice = std::pair<Index, double>;

/// What balancing did, in a run whose cuts moved.
struct Balance {
  Index moves = 0;
  /// Of all of them together. It is a part of the stepping time.
  double seconds = 0;
  /// After the last one, along every axis.
  Cuts cuts;
  /// For each device: its time for the same work over the median device's, at the most that any move found.
  std::vector<double> slowness;

  std::optional<SlowDevice> slow_device() const {
    constexpr double kSlow = 1.2;
    const auto slowest = std::ranges::max_element(slowness);
    if (slowest == slowness.end() || *slowest <= kSlow) return std::nullopt;
    return SlowDevice(slowest - slowness.begin(), *slowest - 1);
  }
};

/// What a machine profile forecast, before the first generation.
struct RecordedForecast {
  std::string machine;
  std::string machine_hash;
  double step_seconds = 0;
  double low_seconds = 0;
  double high_seconds = 0;
  double total_seconds = 0;
  std::string grade;
};

/// An earlier attempt at the same run, up to the last checkpoint that it wrote.
struct Attempt {
  Index start_generation = 0;
  Index generation = 0;
  std::string backend;
  Index ranks = 1;
  Index devices = 1;
  double step_seconds = 0;
  double total_seconds = 0;

  friend bool operator==(const Attempt&, const Attempt&) = default;
};

/// Why a mean has no error.
enum class Withheld { kNo, kTooShort, kDrifting, kNeverMoved, kUndefined };

constexpr const char* reason_of(Withheld withheld) {
  constexpr std::array kReasons{"", "too short", "still drifting", "never moved", "undefined"};
  return kReasons[static_cast<std::size_t>(withheld)];
}

/// A mean over the samples after the burn-in, or a response that is made of such means.
struct MeanEstimate {
  std::string name;
  /// Of the observable. A response has 1.
  int power = 1;
  double mean = 0;
  /// Its standard error, unless that is withheld.
  std::optional<double> error;
  Withheld withheld = Withheld::kNo;
  /// The observable's integrated autocorrelation time. A short run finds too little.
  std::optional<double> autocorrelation_steps;
  /// Where the run is too short: at least this many --steps.
  std::optional<Index> steps_needed;
};

/// Replicas that differ in their seeds alone, taken together.
struct Pool {
  std::vector<Index> replicas;
  Index samples = 0;
  std::vector<MeanEstimate> means;
};

/// Where a run found nothing more to do.
struct Ending {
  Index generation = 0;
  /// With neither of these, it died out.
  Index period = 0;
  std::string condition = {};

  const char* cause() const { return period > 0 ? "period" : condition.empty() ? "extinction" : "condition"; }
};

/// What one replica came to, or a run on its own.
struct Result {
  Totals totals;
  /// In its last generation. None for a rule that has only the density.
  Parameters observables;
  Index samples = 0;
  std::vector<MeanEstimate> means;
};

/// Of an unbounded pattern on less than the grid of its fastest growth, which forecasts are of.
struct Following {
  /// To another grid, or within one.
  Index moves = 0;
  /// The grid's cells, summed over the steps.
  double cell_updates = 0;
};

struct Record {
  /// Its steps are this attempt's, as are all the times.
  Problem problem;
  std::optional<Soup> soup;
  std::optional<std::string> input;

  Index start_generation = 0;
  Index generation = 0;
  Totals totals;
  /// Of an unbounded pattern: what the totals are of.
  std::optional<LiveBox> live;

  DeviceDescription device;
  Placement placement;
  /// Ranks took turns on a GPU.
  bool shares_gpus = false;
  Overheads overheads;
  Point split{1, 1, 1};
  Index halo_depth = 1;
  bool overlap = false;
  std::string transport;
  /// As KernelFamily::name() has it. The first release's records do not say, and ran all C++ on the fields kernel.
  std::string kernel = "fields";
  KernelConfig config;
  /// For each word and generation. The reference device has none.
  std::optional<int> gates;
  Index bytes_per_device = 0;

  double compile_seconds = 0;
  double step_seconds = 0;
  double stats_seconds = 0;
  double output_seconds = 0;
  double total_seconds = 0;
  /// One for each device, in the order of their blocks.
  std::vector<PhaseTimes> device_times;
  std::optional<RecordedForecast> forecast;

  /// The rest of the run's steps: done before this attempt, and left after it.
  Index steps_before = 0;
  Index steps_left = 0;
  /// Why the run must be resumed: "SIGTERM" or the like, or "time limit". Steps are also left once all results have
  /// ended.
  std::optional<std::string> stopped_by;
  std::vector<Attempt> earlier_attempts;
  Index checkpoints = 0;
  /// Of all of them together.
  double checkpoint_seconds = 0;

  /// One for each replica, or one. These are kept up to date as the run goes, and hold those of earlier attempts too.
  std::vector<std::optional<Ending>> endings;
  /// Likewise, once it has finished.
  std::vector<Result> results;
  std::vector<Pool> pools;
  /// Steps before the means' first sample, if means were asked for.
  std::optional<Index> burn_in;
  /// The generation at which a caller last changed a parameter. The problem has the present values.
  std::optional<Index> parameters_changed_at;
  std::optional<Balance> balance;
  std::optional<Following> following;
  /// Of its cell updates, those that were left out since they could change nothing.
  double skipped_updates = 0;

  /// The forecast's stepping time over the measured one, less 1. The forecast was for the steps left too.
  std::optional<double> forecast_error() const {
    if (!forecast || step_seconds <= 0 || following || !is_dense()) return std::nullopt;
    const double share =
        steps_left > 0 ? static_cast<double>(problem.steps) / static_cast<double>(problem.steps + steps_left) : 1;
    return share * forecast->step_seconds / step_seconds - 1;
  }

  /// These count the skipped ones.
  double cell_updates() const {
    return following ? following->cell_updates : real(problem.grid().cells()) * real(generation - start_generation);
  }
  double cell_updates_per_second() const { return step_seconds > 0 ? cell_updates() / step_seconds : 0; }
  double computed_share() const {
    return skipped_updates > 0 ? std::max(1 - skipped_updates / cell_updates(), 0.0) : 1;
  }
  /// Whether it skipped too little to tell in its time.
  bool is_dense() const { return computed_share() > 0.99; }
};

}  // namespace halocell
