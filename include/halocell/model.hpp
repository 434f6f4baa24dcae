// The runtime model: measure a machine, forecast from that, and check the forecasts. Members mean what the flags of
// their names do.
#pragma once

#include <halocell/context.hpp>
#include <halocell/run_spec.hpp>

#pragma GCC visibility push(default)

namespace halocell::api {

struct Allocation {
  std::int64_t nodes = 1;
  /// These two default to a whole node of the profile.
  std::optional<std::int64_t> ranks_per_node = {};
  std::optional<std::int64_t> gpus_per_node = {};
};

/// The members are the JSON keys of `halocell predict`.
struct Forecast {
  double step_seconds = 0;
  double low_seconds = 0;
  double high_seconds = 0;
  double total_seconds = 0;
  double efficiency = 0;
  double gpu_hours = 0;
  double node_hours = 0;
  std::int64_t bytes_per_device = 0;
  bool fits = false;
  std::string bottleneck;
  std::vector<std::string> unmeasured;
  /// The one that was given, with its split, halo depth and overlap settled.
  Layout layout;
  /// "probed", "calibrated" or "estimated".
  std::string grade = {};
  double low_total_seconds = 0;
  double high_total_seconds = 0;
  /// The other times are for computing every cell. A probe gives this one where the run can skip some.
  std::optional<double> likely_step_seconds = {};
};

/// For the machine that the layout names. It needs no GPU and no MPI, and runs no code of a C++ rule's.
Forecast forecast(const Problem& problem, const Layout& layout, const Allocation& allocation = {});

struct ReportFiles {
  std::optional<std::filesystem::path> html = {};
  std::optional<std::filesystem::path> csv = {};
};

enum class Scaling { kStrong, kWeak };

struct PredictionSpec {
  RunSpec run = {};
  /// There is a forecast for each combination of these three.
  std::vector<std::int64_t> nodes = {};
  std::vector<std::int64_t> ranks = {};
  std::vector<std::int64_t> slices = {};
  std::optional<std::int64_t> gpus_per_node = {};
  std::optional<std::int64_t> ranks_per_node = {};
  Scaling scaling = Scaling::kStrong;
  std::optional<double> deadline_seconds = {};
  std::vector<std::filesystem::path> measured = {};
  ReportFiles reports = {};
  Flags given = {};
  /// Times each row's busiest block on the device that is here, which runs the rule's code. A profile keeps the
  /// results.
  bool probe = false;
  /// A folder for the report's charts, as SVG and PNG.
  std::optional<std::filesystem::path> figures = {};
};

struct Prediction : Report {
  std::vector<Forecast> rows;
};

Options options_of(PredictionSpec& spec);
/// As `halocell predict`.
Prediction predict(const PredictionSpec& spec, const Context& context = {});

/// Several rules, each of which takes those of the parameters that it has.
struct Rules {
  std::vector<std::string> names = {};
  std::vector<std::filesystem::path> rule_dirs = {};
  std::map<std::string, double> parameters = {};
};

struct CalibrationSpec {
  /// The profile is also the report's JSON.
  std::optional<std::filesystem::path> output = {};
  Backend backend = Backend::kAuto;
  Rules rules = {};
  /// With this, it only adds the rules, the imports and the storage to that profile.
  std::optional<std::filesystem::path> machine = {};
  std::int64_t runs = 200;
  std::optional<std::filesystem::path> save = {};
  std::optional<double> ports_per_node = {};
  std::optional<double> stall_seconds = {};
  Flags given = {};
  /// Where checkpoints are timed. By default, the folder of the output.
  std::optional<std::filesystem::path> storage = {};
  /// Each is LINK=FILE or sum.NODES=FILE, with what an OSU benchmark or one of nccl-tests printed.
  std::vector<std::string> imports = {};
  /// Between ranks. kMpi leaves NCCL out, and with kNccl its failure is an error.
  Transport transport = Transport::kAuto;
};

Options options_of(CalibrationSpec& spec);
/// As `halocell calibrate`. The first rank gets the report.
Report calibrate(const CalibrationSpec& spec, const Context& context = {});

struct ValidationSpec {
  std::string machine = {};
  Assumptions assumptions = {};
  /// Files or folders. Without any, it makes runs of its own, as the next six say.
  std::vector<std::filesystem::path> records = {};
  std::int64_t cases = 40;
  std::uint64_t seed = 1;
  Rules rules = {};
  std::optional<std::filesystem::path> save = {};
  Backend backend = Backend::kAuto;
  std::optional<double> stall_seconds = {};
  /// A median error over this is the report's failure.
  double max_error = 0.25;
  ReportFiles reports = {};
  Flags given = {};
};

struct Validation : Report {
  std::int64_t cases = 0;
  /// Of the stepping time, as fractions.
  double median_error = 0;
  double p90_error = 0;
};

Options options_of(ValidationSpec& spec);
/// As `halocell validate`. The first rank gets the result.
Validation validate(const ValidationSpec& spec, const Context& context = {});

struct RulesSpec {
  /// None lists those that have a name.
  Rules rules = {};
  std::string machine = "h100-infiniband";
  Flags given = {};
};

Options options_of(RulesSpec& spec);
/// As `halocell rules`.
Report describe_rules(const RulesSpec& spec = {});

}  // namespace halocell::api

#pragma GCC visibility pop
