// One run as a job will do it: checked, forecast and sized before anything is queued.
#pragma once

#include "jobs/submission.hpp"
#include "model/scaling.hpp"
#include "simulation/devices.hpp"
#include "simulation/outputs/outputs.hpp"

namespace halocell::jobs {

struct JobRun {
  simulation::Setup setup;
  Layout layout;
  /// What it asks of a cluster, and of the machine that it finds itself on.
  model::Allocation allocation;
  simulation::DeviceRequest devices;
  /// Absolute, or in a campaign bare names for each run's own folder. It has a checkpoint and no record.
  api::Outputs outputs;
  /// All of the above as flags of `run`, with the copies in place of the inputs.
  Flags flags;
  /// Those of them that decide the cells, with paths that start at the job folder.
  Flags problem;

  /// Where the user wants these two, if not in the job folder.
  std::optional<std::filesystem::path> checkpoint;
  std::optional<std::filesystem::path> record;
};

model::Job job_of(const JobRun& run, const model::Machine& machine);

/// The flags that give a run the devices of a placement.
Flags device_flags(const model::Machine& machine, const Placement& placement);

/// The job folder may not be there yet. A file for it is tried on the same disk, under a name that nothing has.
std::filesystem::path stand_in(const std::filesystem::path& path, const JobFolder& folder);
/// The same for an output. Throws InputError if the job needs its name.
std::filesystem::path output_stand_in(const std::filesystem::path& path, const JobFolder& folder);

/// Throws InputError for outputs that the run would refuse, or whose names the job needs.
void check_files(const JobRun& run, const JobFolder& folder);

struct SizedRun {
  model::Forecast forecast;
  /// Without a time.
  Resources resources;
  /// What the job adds to the run's own flags.
  Flags added_flags;
};

/// Throws InputError for whatever the run would refuse, and if it does not fit.
SizedRun size_run(const JobRun& run, const JobContext& context);

/// All the flags of `run` but those that a script's body adds.
Flags flags_of(const JobRun& run, const SizedRun& sized);

/// That a job is sure to need. An unbounded pattern may stay tiny.
inline double checkpoint_bytes(const model::Forecast& forecast) {
  return forecast.job.problem.plane ? 0 : static_cast<double>(forecast.job.problem.packed_bytes());
}

/// On the job folder's disk: for its copies, and for three of each of the checkpoints, which are the newest, the one
/// before and the one being written. `saved_bytes` of those are there already.
Room checkpoint_room(const JobFolder& folder, double checkpoint_bytes, double saved_bytes = 0);

/// Adds the script of a run that has jobs of its own, in a folder `within` the job folder or in that itself.
void add_script(const RunScript& run, const ScriptHead& head, const std::filesystem::path& within,
                Submission& submission);
/// The same for an automaton's, which it sizes too.
void add_run(const JobRun& run, const SizedRun& sized, const std::string& job_name, const std::filesystem::path& within,
             const JobContext& context, Submission& submission);

}  // namespace halocell::jobs
