// How far a folder's jobs have come, from its files and from Slurm's queue.
#pragma once

#include "base/table.hpp"
#include "jobs/manifest.hpp"
#include "jobs/slurm/slurm.hpp"

namespace halocell::jobs {

struct JobStatus {
  std::string folder;
  std::string label;
  std::string name;
  std::string id;
  /// finished, gave up, stopped, unknown, or Slurm's word for a job in the queue: pending, running and so on.
  std::string state;
  std::string detail;
  std::size_t cases = 0;
  std::size_t finished_cases = 0;
  /// Up to the last checkpoints.
  Index steps_done = 0;
  Index steps = 0;
  /// From 0 to 1, with each case weighed by its forecast, or else by its steps.
  double progress = 0;
  /// Of computing. Waits in the queue come on top.
  std::optional<double> seconds_left;
  /// In Unix time, for a job that runs or whose start Slurm foresees.
  std::optional<Index> forecast_end;
};

/// The share of a run that its checkpoint holds. 0 if there is none that can be read.
double share_saved(const std::filesystem::path& checkpoint, Index steps);

/// As ask_queue(). A sweep that runs without Slurm is listed as if it were a job.
std::optional<std::vector<QueueEntry>> queue_of(const std::filesystem::path& folder, const Manifest& manifest);

/// `queue` is what that gave, and `now` is in Unix time.
std::vector<JobStatus> status_of(const std::filesystem::path& folder, const Manifest& manifest,
                                 const std::optional<std::vector<QueueEntry>>& queue, Index now);

/// The generation or step that a checkpoint of any kind is at. 0 if there is none.
Index generation_saved(const std::filesystem::path& checkpoint);

std::string to_json(const std::vector<JobStatus>& jobs);
Table table_of(const std::vector<JobStatus>& jobs);

}  // namespace halocell::jobs
