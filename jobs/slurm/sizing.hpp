// From a forecast to what a job asks of Slurm.
#pragma once

#include "jobs/slurm/site.hpp"
#include "model/forecast.hpp"

namespace halocell::jobs {

struct Resources {
  Index nodes = 1;
  Index ranks_per_node = 1;
  Index gpus_per_node = 0;
  /// 0 leaves this and the next to the site.
  Index cpus_per_rank = 0;
  Index mebibytes_per_node = 0;
  Index limit_seconds = 0;
  /// How long before the limit Slurm should signal the run. 0 for not at all.
  Index warning_seconds = 0;
  /// How many jobs of that limit the work may take.
  Index attempts = 1;
};

/// All but the time. Throws InputError if the run fits neither the profile's devices nor the site's nodes.
Resources resources_for(const model::Machine& machine, const model::Forecast& forecast, const Site& site);
void check_nodes(Index nodes, const Site& site);

/// All but the time, for a job that does either run.
Resources enough_for_both(Resources one, const Resources& other);

/// Sets the time for work that takes `work_seconds` at most, in runs that start and checkpoint as `slowest` does.
/// Throws InputError if the longest job allowed could make no headway.
void set_time(Resources& resources, double work_seconds, const model::Forecast& slowest, const Site& site);

/// For a job that has no forecast and cannot resume: `usual_seconds`, as far as the site allows.
Index short_limit_seconds(double usual_seconds, const Site& site);

/// Between the checkpoints of a run, when each takes `checkpoint_seconds`.
double checkpoint_interval_seconds(double checkpoint_seconds, const Site& site);

}  // namespace halocell::jobs
