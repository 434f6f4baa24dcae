// The job of a run of `halocell vlasov`.
#pragma once

#include <halocell/vlasov.hpp>

#include "jobs/submission.hpp"

namespace halocell::api {

/// `job_flags` are the job's own. The context has its machine. Throws InputError for a run whose flags, files or
/// particles are wrong.
jobs::Submission draft_vlasov(const VlasovSpec& run, const JobSpec& job, const Flags& job_flags,
                              jobs::JobContext& context, Reporter& reporter);

}  // namespace halocell::api
