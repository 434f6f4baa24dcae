// Slurm's own programs, as found on the PATH, and what they print.
#pragma once

#include <filesystem>

#include "jobs/slurm/site.hpp"

namespace halocell::jobs {

/// From sinfo and scontrol, as far as they answer. No partition means the default one.
Limits ask_limits(const std::optional<std::string>& partition);
/// The same, from the text that they print.
Limits parse_limits(const std::string& partitions, const std::string& configuration, bool default_partition);

/// Throws InputError if there is no sbatch.
void require_sbatch();

/// Gives the job's id. It starts once the jobs `after` have ended in any way. Throws InputError with sbatch's words.
std::string sbatch(const std::filesystem::path& script, const std::vector<std::string>& after = {});

/// False if they may still be queued.
bool scancel(const std::vector<std::string>& ids);

struct QueueEntry {
  std::string id;
  std::string name;
  /// Its place in an array.
  std::optional<Index> task;
  /// RUNNING, TIMEOUT and so on.
  std::string state;
  /// In Unix time. For a pending job it is Slurm's estimate.
  std::optional<Index> start;
  std::string reason;

  bool has_ended() const;
};

/// The jobs of these names, oldest first, with those that ended in the last minutes. Nothing if squeue fails.
std::optional<std::vector<QueueEntry>> ask_queue(const std::vector<std::string>& names);

/// D-HH:MM:SS, the one spelling that nobody misreads.
std::string format_time_limit(Index seconds);

}  // namespace halocell::jobs
