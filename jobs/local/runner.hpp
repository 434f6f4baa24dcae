// Runs a sweep's cases side by side, each in its own folder and process, as the tasks of an array would.
#pragma once

#include <halocell/jobs.hpp>

#include "jobs/local/local_draft.hpp"

namespace halocell::jobs {

struct LocalOutcome {
  /// In the order of the cases.
  std::vector<api::FailedCase> failed;
  /// Some cases are left at a checkpoint, or were not started.
  bool stopped = false;
};

/// The folder must have been filled. After a stop signal it starts no more, and waits for the others' checkpoints.
LocalOutcome run_cases(const LocalSweep& sweep, const JobContext& context, Reporter& reporter);

}  // namespace halocell::jobs
