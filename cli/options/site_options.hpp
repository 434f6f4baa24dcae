// The options that describe a cluster, as flags or in a site file.
#pragma once

#include "cli/settings.hpp"
#include "jobs/slurm/site.hpp"

namespace halocell::cli {

OptionGroup site_options();
/// --time, --memory and --margin, which are about one job.
OptionGroup request_options();

/// With what the site file adds, and within the limits that Slurm reports.
jobs::Site read_site(Settings settings);

}  // namespace halocell::cli
