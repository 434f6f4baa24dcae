// Queues runs under Slurm, or does a sweep's here, and follows them. Members mean what the flags of their names do. One
// process calls these.
#pragma once

#include <halocell/measure.hpp>
#include <halocell/model.hpp>

#pragma GCC visibility push(default)

namespace halocell::api {

enum class ResumeBy { kRequeue, kChain };

/// What is left empty comes from the file, or else from Slurm.
struct Site {
  std::optional<std::filesystem::path> file = {};
  std::optional<std::string> partition = {};
  std::optional<std::string> account = {};
  std::optional<std::string> qos = {};
  std::vector<std::string> modules = {};
  std::vector<std::string> setup = {};
  std::optional<std::string> mpi = {};
  std::vector<std::string> directives = {};
  std::optional<double> max_seconds = {};
  std::optional<std::int64_t> max_array_tasks = {};
  std::optional<ResumeBy> resume_by = {};
  std::optional<std::int64_t> cpus_per_gpu = {};
  std::optional<std::int64_t> stripes = {};
  std::optional<std::string> report_partition = {};
  std::optional<double> margin = {};
  /// As --time.
  std::optional<double> seconds = {};
  std::optional<std::string> memory = {};
  std::vector<std::string> report_directives = {};
};

struct JobSpec {
  std::filesystem::path job_dir = {};
  std::string machine = {};
  Assumptions assumptions = {};
  std::optional<std::int64_t> nodes = {};
  std::optional<std::int64_t> gpus_per_node = {};
  std::optional<std::int64_t> ranks_per_node = {};
  bool dry_run = false;
  Site site = {};
  /// What the jobs start. A bare name is looked for on the PATH, now.
  std::filesystem::path program = "halocell";
  Flags given = {};
  /// For submit(): times the run's busiest block first, here if a device of the profile's is, and else in a short job.
  bool probe = false;
};

struct ScalingSpec {
  JobSpec job = {};
  /// In place of the job's.
  std::vector<std::int64_t> nodes = {};
  Scaling scaling = Scaling::kStrong;
  std::optional<double> max_error = {};
  Flags given = {};
};

struct SweepSpec {
  JobSpec job = {};
  /// Each is NAME=LIST, for a flag of the run.
  std::vector<std::string> vary = {};
  std::optional<std::int64_t> tasks = {};
  Flags given = {};
  std::optional<std::int64_t> at_once = {};
  bool local = false;
};

/// The text of a dry run is its scripts.
struct Submission : Report {
  std::vector<std::string> job_ids;
};

Options options_of(JobSpec& spec);
Options options_of(ScalingSpec& spec);
Options options_of(SweepSpec& spec);

/// As `halocell submit`, `submit --calibrate`, `submit --check`, `scaling` and `sweep`.
Submission submit(const JobSpec& job, const RunSpec& run, Reporter* reporter = nullptr);
Submission submit_calibration(const JobSpec& job, const CalibrationSpec& calibration, Reporter* reporter = nullptr);
Submission submit_check(const JobSpec& job, const CheckSpec& check = {}, Reporter* reporter = nullptr);
Submission submit_scaling(const ScalingSpec& study, const RunSpec& run, Reporter* reporter = nullptr);
Submission submit_sweep(const SweepSpec& sweep, const RunSpec& run, Reporter* reporter = nullptr);

struct FailedCase {
  /// "soup=0.5 seed=3"
  std::string label;
  std::filesystem::path log;
  std::string cause;
  bool is_bad_input = false;
};

/// It has a failure unless every case has finished, or it is a dry run.
struct SweepResult : Report {
  std::int64_t cases = 0;
  std::int64_t finished_cases = 0;
  std::vector<FailedCase> failed = {};
  /// By a signal or a time limit. The same call goes on from there.
  bool stopped = false;
};

/// Whether `halocell sweep` would call run_sweep(), and not submit_sweep(): if it is told to, or if there is no sbatch
/// and nothing speaks of a cluster.
bool runs_here(const SweepSpec& sweep);
/// Runs the cases side by side on this machine, each as a process, and gathers them. It heeds catch_stop_signals().
SweepResult run_sweep(const SweepSpec& sweep, const RunSpec& run, Reporter* reporter = nullptr);

struct StatusSpec {
  /// None means the working folder.
  std::vector<std::filesystem::path> job_dirs = {};
  std::optional<std::filesystem::path> checkpoint = {};
  Flags given = {};
};

Options options_of(StatusSpec& spec);
Report status(const StatusSpec& spec);

struct GatherSpec {
  std::optional<std::filesystem::path> job_dir = {};
  std::vector<std::filesystem::path> records = {};
  std::optional<std::filesystem::path> csv = {};
  Flags given = {};
  /// A table and a plot of the records' means. Nothing is derived here.
  Estimates means = {};
};

Options options_of(GatherSpec& spec);
Report gather(const GatherSpec& spec, Reporter* reporter = nullptr);

}  // namespace halocell::api

#pragma GCC visibility pop
