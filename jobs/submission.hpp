// Jobs that are ready for the queue, and the step that puts them there.
#pragma once

#include <map>

#include "base/error.hpp"
#include "device/jit/program.hpp"
#include "jobs/folder.hpp"
#include "jobs/slurm/script.hpp"

namespace halocell::jobs {

/// What all kinds of submission share.
struct JobContext {
  JobFolder folder;
  Site site;
  /// The halocell that the jobs start.
  std::filesystem::path program;
  /// A calibration has neither of these. The flags give the jobs the same profile.
  model::Machine machine = {};
  Flags machine_flags = {};
  /// Where it is set, a job of several ranks is refused.
  std::optional<std::string> why_one_rank = {};

  /// For a script in a folder within the job folder, or in that itself.
  ScriptHead head(const std::string& job_name, const std::filesystem::path& within, const std::string& remarks,
                  const Resources& resources) const;
};

/// What a job needs of the disk that holds a folder.
struct Room {
  std::filesystem::path folder;
  double bytes = 0;
  std::string_view purpose;
};

struct Batch {
  std::string job_name;
  std::filesystem::path script;
  std::string text;
  /// A chain queues one script several times.
  Index copies = 1;
  /// It starts when those before it have ended.
  bool follows = false;
};

/// Making one changes nothing. Its paths start at the job folder.
struct Submission {
  Manifest manifest;
  std::vector<Batch> batches;
  std::map<std::filesystem::path, std::string> files;
  std::vector<std::filesystem::path> folders;
  /// Results of an earlier submission that this one will make again.
  std::vector<std::filesystem::path> outdated;
  /// The folders of the runs that it starts.
  std::vector<std::filesystem::path> run_folders;
  /// One for each of those that differ in more than their cells.
  std::vector<model::Forecast> forecasts;
  /// Of all its runs.
  model::Cost cost = {};
  std::vector<Room> rooms = {};
  /// Where the user has put it outside the job folder.
  std::optional<std::filesystem::path> own_checkpoint = {};
  /// A workload that is no automaton has these in place of `forecasts`.
  std::optional<api::Report> workload_forecast = {};
  std::vector<Program> workload_programs = {};
};

/// All but its scripts, into a folder that has been created.
void write_files(const Submission& submission, JobFolder& folder);

/// Fills the folder, warms its kernel cache and calls sbatch. Gives the jobs' ids. If sbatch refuses a run, the others
/// are cancelled, and it throws InputError.
std::vector<std::string> enqueue(Submission submission, JobContext& context, Reporter& reporter);

}  // namespace halocell::jobs
