// A sweep that is to run on this machine, drafted. As for a job, that changes nothing.
#pragma once

#include "jobs/campaign/sweep_cases.hpp"
#include "jobs/local/slots.hpp"

namespace halocell::jobs {

struct LocalSweep {
  /// It has no scripts and no forecasts.
  Submission submission;
  std::vector<OpenCase> open;
  std::vector<Slot> slots;
};

/// Throws InputError for whatever is wrong with it. The two counts are as for LocalDevices.
LocalSweep draft_local_sweep(const SweepDesign& design, std::optional<Index> gpus_each, std::optional<Index> at_once,
                             const JobContext& context, Reporter& reporter);

}  // namespace halocell::jobs
