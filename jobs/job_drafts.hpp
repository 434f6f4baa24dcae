// Each kind of submission, drafted. Whatever is wrong with one is found here, and thrown as an InputError.
#pragma once

#include "jobs/campaign/sweep_cases.hpp"

namespace halocell::jobs {

/// Refuses to submit a run again that has nothing left to do, or that would not find its checkpoint.
void check_can_go_on(const Case& run, const JobFolder& folder);
/// What a single run needs of the disks, for checkpoints of so many bytes: in the folder, or in a place of their own.
void add_checkpoint_rooms(const std::optional<std::filesystem::path>& own_place, double bytes, const JobFolder& folder,
                          Submission& submission);

/// In the folder of the same problem it goes on from the checkpoint, to more steps if the run has finished.
Submission draft_run(const JobRun& run, const JobContext& context);

/// Puts a short job before that run, which probes for the job's copy of the profile and leaves probe.json.
void add_probe(const JobRun& run, const JobContext& context, Submission& submission);

/// `flags` are calibrate's own, and `output` is the profile that they name.
Submission draft_calibration(const model::Allocation& allocation, const Flags& flags,
                             const std::filesystem::path& output, const JobContext& context);

/// `flags` are check's own. Its folder may be used again.
Submission draft_check(const model::Allocation& allocation, const Flags& flags, const JobContext& context);

/// A run for each count of nodes that has no record yet, and then a job that validates the model against them all.
Submission draft_scaling(const JobRun& run, const std::vector<Index>& nodes, model::Scaling scaling,
                         std::optional<double> max_error, const JobContext& context);

/// An array for the cases that have no record yet, and then a job that gathers them all. Without `tasks` it chooses how
/// many, and without `at_once` Slurm does.
Submission draft_sweep(const SweepDesign& design, std::optional<Index> tasks, std::optional<Index> at_once,
                       const JobContext& context);

}  // namespace halocell::jobs
