// A cluster's options, as members, flags or a site file.
#pragma once

#include <halocell/jobs.hpp>

#include "jobs/slurm/site.hpp"

namespace halocell::api {

/// Those about one job, and those about the cluster.
Options site_options(Site& site);

/// `flags` are those of the spec that holds the Site. It adds what the site file says, and the limits that Slurm
/// reports.
jobs::Site site_of(const Flags& flags);

}  // namespace halocell::api
