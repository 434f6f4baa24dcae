// A spherical star cluster in general relativity, by particle-in-cell. Members mean what the flags of their names mean
// to `halocell vlasov`. Units have G = c = 1.
#pragma once

#include <halocell/jobs.hpp>

#include <span>

#pragma GCC visibility push(default)

namespace halocell::api {

enum class VlasovModel { kKing, kPolytrope };
/// Each adds to the one before. All give the same bits.
enum class VlasovVariant { kReference, kSorted, kAtomics, kFused };

/// Radius, radial momentum, squared angular momentum and rest mass.
struct VlasovParticle {
  double r = 0;
  double w = 0;
  double l = 0;
  double n = 0;

  friend bool operator==(const VlasovParticle&, const VlasovParticle&) = default;
};

/// It takes one of `model`, `input` and `array`.
struct VlasovStart {
  std::optional<VlasovModel> model = {};
  std::optional<double> index = {};
  std::optional<double> y0 = {};
  std::optional<std::int64_t> particles = {};
  std::optional<double> kick = {};
  std::optional<std::filesystem::path> input = {};
  /// All the particles, on every rank. It must last as long as the call.
  std::optional<std::span<const VlasovParticle>> array = {};
};

struct VlasovOutputs {
  /// As --output.
  std::optional<std::filesystem::path> particles = {};
  std::optional<std::filesystem::path> fields = {};
  std::optional<std::filesystem::path> stats = {};
  std::optional<std::filesystem::path> plot = {};
  std::optional<std::filesystem::path> record = {};
  Checkpoints checkpoint = {};
  /// Give the first rank the last particles in its result.
  bool keeps_particles = false;
};

struct VlasovSpec {
  VlasovStart start = {};
  /// These four are required.
  std::optional<std::int64_t> cells = {};
  std::optional<double> rmax = {};
  std::optional<double> dt = {};
  std::optional<std::int64_t> steps = {};
  double stop_lapse = 0.05;
  VlasovVariant variant = VlasovVariant::kFused;
  VlasovOutputs outputs = {};
  /// Only its devices, transport, kernel shape and machine count.
  Layout layout = {};
  Flags given = {};
};

struct VlasovSteadyState {
  double adm_mass = 0;
  double rest_mass = 0;
  double radius = 0;
  double max_compactness = 0;
  double central_redshift = 0;
};

struct VlasovRow {
  double time = 0;
  double adm_mass = 0;
  double max_compactness = 0;
  double central_lapse = 0;

  friend bool operator==(const VlasovRow&, const VlasovRow&) = default;
};

struct VlasovNode {
  double r = 0;
  double mass = 0;
  double lapse = 0;

  friend bool operator==(const VlasovNode&, const VlasovNode&) = default;
};

/// It has a failure if a signal or a time limit has stopped the run at a checkpoint. A collapse is no failure.
struct VlasovResult : Report {
  bool collapsed = false;
  /// A row for each step from 0.
  std::vector<VlasovRow> history = {};
  std::vector<VlasovNode> fields = {};
  /// In their first order. Empty unless they were asked for, and the run has come to its end.
  std::vector<VlasovParticle> particles = {};
  /// Of those particles, kept or not.
  std::uint64_t checksum = 0;
  double particle_steps_per_second = 0;
  /// Of a model, before its kick.
  std::optional<VlasovSteadyState> steady = {};
};

Options options_of(VlasovSpec& spec);
/// As `halocell vlasov`.
VlasovResult vlasov(const VlasovSpec& spec, const Context& context = {});

struct VlasovPredictionSpec {
  /// Of its start, the count of particles is enough. Without a machine, the forecast is for the devices that are here.
  VlasovSpec run = {};
  /// There is a forecast for each.
  std::vector<std::int64_t> nodes = {};
  std::optional<std::int64_t> gpus_per_node = {};
  std::optional<std::int64_t> ranks_per_node = {};
  Flags given = {};
};

/// The members are the JSON keys of `halocell predict vlasov`.
struct VlasovForecast {
  std::int64_t nodes = 1;
  std::int64_t devices = 1;
  double step_seconds = 0;
  double total_seconds = 0;
  std::int64_t bytes_per_device = 0;
  bool fits = false;
  /// "calibrated" or "estimated".
  std::string grade = {};
  std::vector<std::string> unmeasured = {};
};

struct VlasovPrediction : Report {
  std::vector<VlasovForecast> rows = {};
};

Options options_of(VlasovPredictionSpec& spec);
/// As `halocell predict vlasov`, in one process.
VlasovPrediction predict_vlasov(const VlasovPredictionSpec& spec, const Context& context = {});

struct VlasovTuningSpec {
  VlasovVariant variant = VlasovVariant::kFused;
  double seconds = 30;
  /// Only its device counts, and its kernel shape as the one to start from.
  Layout layout = {};
  Flags given = {};
};

Options options_of(VlasovTuningSpec& spec);
/// As `halocell tune vlasov`, in one process. Later runs take the winner, and later forecasts its timings.
Report tune_vlasov(const VlasovTuningSpec& spec, const Context& context = {});

/// As `halocell submit ... -- vlasov ...`. A job cannot start from an array.
Submission submit_vlasov(const JobSpec& job, const VlasovSpec& run, Reporter* reporter = nullptr);

}  // namespace halocell::api

#pragma GCC visibility pop
