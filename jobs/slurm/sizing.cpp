#include "jobs/slurm/sizing.hpp"

#include <algorithm>
#include <cmath>

#include "base/box.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "model/overheads.hpp"

namespace halocell::jobs {
namespace {

constexpr double kMebibyte = 1 << 20;
/// Slurm takes a limit of over a year for none at all.
constexpr double kLongestJobSeconds = 364 * 86400.0;

/// Slurm counts in minutes.
double longest_seconds(const Site& site) {
  const double allowed = 60 * std::max(std::floor(site.limits.seconds.value_or(kLongestJobSeconds) / 60), 1.0);
  if (site.seconds > allowed) {
    throw InputError("--time is {}, and a job may last at most {} here", format_seconds(*site.seconds),
                     format_seconds(allowed));
  }
  return std::min(site.seconds.value_or(allowed), kLongestJobSeconds);
}

Index in_whole_minutes(double seconds) { return 60 * static_cast<Index>(std::max(std::ceil(seconds / 60), 1.0)); }

/// The model counts the blocks. A process adds MPI, HDF5 and a compiler; a GPU adds its driver, NCCL and staging.
double host_bytes_per_node(const model::Machine& machine, const model::Forecast& forecast, Index gpus) {
  constexpr double kProcessBytes = 300e6;
  constexpr double kGpuBytes = 1.2e9;
  const Placement& placement = forecast.job.placement;
  const double blocks = real(placement.devices_per_node()) * real(forecast.bytes_per_device);
  return real(placement.ranks_per_node) * kProcessBytes +
         (machine.is_gpu() ? real(gpus) * kGpuBytes + kSpareMemoryShare * blocks : blocks);
}

/// For GPUs to step on while a checkpoint is written.
double copy_bytes_per_node(const model::Machine& machine, const model::Forecast& forecast) {
  const model::Job& job = forecast.job;
  const double every = job.overheads.checkpoint_every_seconds;
  if (!machine.is_gpu() || every == 0 || forecast.step_seconds < every) return 0;
  const Patch cells(job.problem.grid(), job.problem.format());
  return real(cells.bytes()) / real(job.placement.nodes()) / model::kCheckpointCopyShare;
}

Index mebibytes_for(double bytes, const Site& site) {
  const double needed = std::ceil(bytes / kMebibyte);
  if (site.mebibytes == 0) return 0;
  const std::optional<Index> most = site.mebibytes ? site.mebibytes : site.limits.mebibytes;
  if (most && needed > real(*most)) {
    throw InputError("the run does not fit: it needs {:.0f}M of memory on each node, and {} {}M. Use more --nodes",
                     needed, site.mebibytes ? "--memory gives it" : "the partition's nodes have", *most);
  }
  const auto ample = static_cast<Index>(std::ceil(needed * (1 + site.margin)));
  // A site may keep some of a node's memory for itself, which sinfo does not take off.
  const Index cap = most ? std::max(static_cast<Index>(needed), *most - *most / 10) : ample;
  return site.mebibytes.value_or(std::min(ample, cap));
}

}  // namespace

void check_nodes(Index nodes, const Site& site) {
  if (site.limits.nodes && nodes > *site.limits.nodes) {
    throw InputError("a job of {} would never start: the partition allows {}", counted(nodes, "node"),
                     *site.limits.nodes);
  }
}

Resources resources_for(const model::Machine& machine, const model::Forecast& forecast, const Site& site) {
  const Placement& placement = forecast.job.placement;
  const Problem& problem = forecast.job.problem;
  if (!forecast.fits) {
    const Index sharers = machine.is_gpu() ? placement.slices : placement.devices_per_node();
    throw InputError(
        "a grid of {} does not fit on {}: it needs {} of memory on each {}, which has {}. Use more --nodes{}",
        format_extents(problem.replica_size(), problem.dimensions()), counted(placement.nodes(), "node"),
        format_bytes(real(sharers) * real(forecast.bytes_per_device) + kReserveBytes),
        machine.is_gpu() ? "GPU" : "node", format_bytes(machine.memory_bytes),
        problem.plane ? "" : " or a smaller --size");
  }
  check_nodes(placement.nodes(), site);
  Resources resources{.nodes = placement.nodes(), .ranks_per_node = placement.ranks_per_node};
  const Index gpus_per_rank = machine.is_gpu() ? placement.devices_per_rank / placement.slices : 0;
  resources.gpus_per_node = gpus_per_rank * placement.ranks_per_node;
  resources.cpus_per_rank = machine.is_gpu() ? site.cpus_per_gpu * gpus_per_rank : placement.processors;
  double bytes = host_bytes_per_node(machine, forecast, resources.gpus_per_node);
  constexpr double kGivenShare = 0.9;
  const std::optional<Index> most = site.mebibytes ? site.mebibytes : site.limits.mebibytes;
  // A run can do without the copy, so it is asked for only where a node is known to have it.
  if (const double with_copy = bytes + copy_bytes_per_node(machine, forecast);
      most && with_copy * (1 + site.margin) <= kGivenShare * real(*most) * kMebibyte)
    bytes = with_copy;
  if (problem.plane) {
    // It may need far less, so it asks for no more than a node can give.
    if (!machine.is_gpu()) bytes = std::min(bytes, kGivenShare * machine.memory_bytes / (1 + site.margin));
    if (most) bytes = std::min(bytes, kGivenShare * real(*most) * kMebibyte);
  }
  resources.mebibytes_per_node = mebibytes_for(bytes, site);
  return resources;
}

Resources enough_for_both(Resources one, const Resources& other) {
  for (const auto amount : {&Resources::nodes, &Resources::ranks_per_node, &Resources::gpus_per_node,
                            &Resources::cpus_per_rank, &Resources::mebibytes_per_node}) {
    one.*amount = std::max(one.*amount, other.*amount);
  }
  return one;
}

void set_time(Resources& resources, double work_seconds, const model::Forecast& slowest, const Site& site) {
  constexpr double kLaunchSeconds = 120;  // Prologues, modules and srun, which no calibration sees.
  // An attempt reads one checkpoint, and keeps the time of two in hand for the one that it writes.
  const double overhead = slowest.parts.startup_seconds + 3 * slowest.checkpoint_seconds;
  const double work = work_seconds * (1 + site.margin);
  const double longest = longest_seconds(site);
  const double whole = work + 2 * slowest.checkpoint_seconds + kLaunchSeconds;
  resources.limit_seconds = in_whole_minutes(site.seconds ? longest : std::min(whole, longest));
  const double limit = real(resources.limit_seconds);
  if (work > limit && 2 * overhead > limit && !slowest.job.problem.plane) {
    throw InputError(
        "the run may take {}, and jobs of {} would spend most of their time on starting and checkpoints ({})",
        format_seconds(work), format_seconds(limit), format_seconds(overhead));
  }
  resources.attempts =
      work > limit ? static_cast<Index>(std::min(std::ceil(work / std::max(limit - overhead, limit / 2)), 1e15)) : 1;

  // The signal backs up the run's own clock. It may come a minute early, which a short job cannot spare.
  constexpr double kLatestSignalSeconds = 65535;
  const double warning = std::min(std::ceil(30 + 2 * slowest.checkpoint_seconds), kLatestSignalSeconds);
  resources.warning_seconds = limit >= 5 * (warning + 60) ? static_cast<Index>(warning) : 0;
}

Index short_limit_seconds(double usual_seconds, const Site& site) {
  return in_whole_minutes(std::min(usual_seconds, longest_seconds(site)));
}

double checkpoint_interval_seconds(double checkpoint_seconds, const Site& site) {
  // They then take at most 2% of the run, unless a job is too short to write one in its first half.
  const double usual = std::max(600.0, 50 * checkpoint_seconds);
  return std::ceil(std::min(usual, std::max(longest_seconds(site) / 2, 5 * checkpoint_seconds)));
}

}  // namespace halocell::jobs
