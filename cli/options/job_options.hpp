// What the commands that submit jobs share: their options, and how they end.
#pragma once

#include <functional>

#include "cli/settings.hpp"
#include "comm/world.hpp"
#include "jobs/submission.hpp"

namespace halocell::cli {

/// `own` says how many nodes, and what else is particular to the command.
OptionGroups job_options(OptionGroup own);

/// Gives the context its profile.
void read_profile(const Settings& settings, JobContext& context);

/// On the first rank: queues what `draft` makes, or with --dry-run prints it.
void submit_jobs(const Settings& settings, const World& world, const std::function<Submission(JobContext&)>& draft);

}  // namespace halocell::cli
