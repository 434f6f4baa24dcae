// What every kind of job takes from its spec, whether it is queued or runs here. `flags` are those of the spec that
// holds `job`.
#pragma once

#include <halocell/jobs.hpp>

#include "jobs/campaign/sweep_cases.hpp"

namespace halocell::api {

/// Its folder and its program.
jobs::JobContext context_of(const JobSpec& job, const Flags& flags);

jobs::Flags machine_flags(JobSpec job, const Flags& flags);
/// Gives the context those, with a copy in place of the profile.
void copy_profile(const JobSpec& job, const Flags& flags, jobs::JobContext& context);

/// A dry run may be far from the cluster's disks, and is only warned.
void check_rooms(const jobs::Submission& submission, bool is_dry_run, Reporter& reporter);

/// Each case is `run` with one value of each --vary, as `store` keeps it.
jobs::SweepDesign design_of(const Flags& flags, const RunSpec& run,
                            const std::function<jobs::JobRun(const RunSpec&)>& store);

}  // namespace halocell::api
