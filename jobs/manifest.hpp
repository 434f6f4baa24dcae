// job.json, which says what a job folder is for and which jobs do it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/box.hpp"

namespace halocell::jobs {

inline constexpr int kManifestFormatVersion = 1;
inline constexpr const char* kManifestName = "job.json";
inline constexpr const char* kRecordName = "record.json";
inline constexpr const char* kAttemptsName = "attempts.log";
inline constexpr const char* kCheckpointName = "checkpoint.h5";
/// In each run's folder of a campaign: its flags, a line each.
inline constexpr const char* kFlagsName = "flags";
/// There too, for a run without Slurm: its output.
inline constexpr const char* kLogName = "run.log";
/// An empty file, once a check has found no fault.
inline constexpr const char* kPassedName = "passed";
inline constexpr const char* kFindingsName = "check.json";
inline constexpr const char* kResultsName = "results.csv";

enum class Kind { kRun, kCalibration, kScaling, kSweep, kCheck };

std::string_view name_of(Kind kind);

/// A piece of work, which is finished once its result is there. Relative paths start at the job folder.
struct Case {
  std::filesystem::path result;
  /// Only a run has these three.
  std::filesystem::path checkpoint = {};
  Index steps = 0;
  double forecast_seconds = 0;
  /// In a sweep, one for each axis.
  std::vector<std::string> values = {};
};

/// A job, with those that go on from it, or one task of an array.
struct Worker {
  std::string label;
  /// Slurm's name for it, by which it is found.
  std::string name;
  std::optional<Index> task;
  /// Places among the manifest's cases.
  std::vector<std::size_t> cases;
  /// Of its first job.
  std::string id = {};
};

struct Manifest {
  Kind kind = Kind::kRun;
  /// In words. Another submission to the folder must have the same.
  std::string problem;
  std::vector<std::string> axes;
  std::vector<Case> cases;
  std::vector<Worker> workers;
  /// Where a sweep ran without Slurm. Empty for jobs that were queued.
  std::string host = {};

  std::vector<std::string> job_names() const;
};

std::string to_json(const Manifest& manifest);
/// Throws InputError if the folder has none, or a broken one.
Manifest read_manifest(const std::filesystem::path& folder);

}  // namespace halocell::jobs
