#include "model/overheads.hpp"

#include <cmath>

namespace halocell::model {
namespace {

/// Ranks write side by side, up to what the file system takes.
double snapshot_seconds(const Constants& c, const Placement& placement, Index bytes) {
  const double rate = std::min(real(placement.ranks) * c.checkpoint_bytes_per_second, c.storage_bytes_per_second);
  return bytes > 0 ? c.checkpoint_seconds + real(bytes) / rate : 0;
}

/// Compiling was timed on the widest kernel of a circuit. A narrower one is less code, and a stream's is as long as it
/// is.
double compile_seconds(const Machine& machine, const Plan& plan) {
  const KernelCost cost = plan.kernel().cost(plan);
  const double length = cost.stream        ? 0.6 + cost.stream->instructions / 1500
                        : cost.field_gates ? 1
                                           : (1 + plan.config().words_per_thread) / 5.0;
  return machine.constants.compile_seconds * (machine.is_gpu() ? length : 1);
}

/// An analysis takes a rank's blocks in turn.
double analysis_seconds(const Machine& machine, const Job& job) {
  constexpr double kCountedBitsPerValue = 16;
  constexpr double kLabelledCellsPerSecond = 5e7;  // On one thread.
  constexpr double kThreadsBesideGpu = 8;
  const double processors = job.placement.processors;
  const double valuing =
      real(job.overheads.analysed_values) * kCountedBitsPerValue / machine.constants.count_cells_per_second;
  const double labelling = real(job.overheads.labelled_cells) / kLabelledCellsPerSecond;
  return (valuing / processors + labelling / (machine.is_gpu() ? kThreadsBesideGpu : processors)) /
         real(job.placement.ranks);
}

/// Of those along the way, which are written in the background, one at a time. GPUs wait for the copy, and at the end
/// for what is left of the last. A host's writer takes its time from the run's own cores, and so twice as long.
double seconds_lost_to_checkpoints(const Machine& machine, const Forecast& forecast) {
  constexpr double kCopiedBytesPerSecond = 5e9;  // An estimate, for a rank's copy from its GPUs.
  const Job& job = forecast.job;
  const double every = job.overheads.checkpoint_every_seconds;
  if (forecast.step_seconds < every) return 0;
  const double writing = forecast.checkpoint_seconds;
  const double copying = real(job.problem.packed_bytes()) / real(job.placement.ranks) / kCopiedBytesPerSecond;
  const double each = machine.is_gpu() ? std::min(copying, writing / 2) : writing;
  const double stepping_between = std::max(every, writing + each) - each;
  const double later = std::floor((forecast.step_seconds - every) / stepping_between);
  const double after_last = forecast.step_seconds - every - later * stepping_between;
  return (1 + later) * each + std::max(writing - each - after_last, 0.0);
}

}  // namespace

// A process opens its GPUs one after another, and each rank adds to the time that all take to find each other.
double process_seconds(const Machine& machine, const Job& job, const Probe* probe) {
  const Constants& c = machine.constants;
  const Placement& placement = job.placement;
  const double meeting = c.rank_start_seconds * real(placement.ranks);
  const double gpus = machine.is_gpu() ? real(placement.devices_per_rank / placement.slices) : 1;
  double seconds = placement.slices > 1 ? c.slice_start_seconds * real(placement.devices_per_rank) : 0;
  if (placement.devices() > 1 && placement.between_ranks == TransportKind::kNccl)
    seconds += c.nccl_start_seconds + meeting;
  if (!job.overheads.starts_process) return seconds;
  const double ranks_seconds = placement.ranks > 1 ? c.mpi_start_seconds + meeting : 0;
  const double first_seconds = c.start_seconds + (starts_mpi_alone(placement) ? c.mpi_start_seconds : 0);
  // A probe in a process that had opened its GPU before has seen less than a start.
  return seconds + std::max(first_seconds, probe != nullptr ? probe->start_seconds : 0) + ranks_seconds +
         (gpus - 1) * c.gpu_start_seconds;
}

void estimate_overheads(const Machine& machine, const Plan& plan, const Probe* probe, Forecast& forecast) {
  const Job& job = forecast.job;
  TimeParts& parts = forecast.parts;
  const Constants& c = machine.constants;
  const Placement& placement = job.placement;
  const Overheads& overheads = job.overheads;
  // A rank seeds its devices one after another. GPUs count side by side.
  const CellFormat format = plan.format();
  const double cell_weight = format.whole_words ? real(format.cell_bits()) : 1;
  const double cells_per_processor =
      cell_weight * real(job.problem.grid().cells()) / real(placement.devices()) / placement.processors;
  const double blocks = real(placement.devices_per_rank);

  const double setup_seconds =
      probe != nullptr ? probe->setup_seconds : c.setup_seconds + cells_per_processor / c.setup_cells_per_second;
  parts.startup_seconds = process_seconds(machine, job, probe) + blocks * setup_seconds +
                          (probe != nullptr ? probe->planning_seconds : 0) +
                          real(overheads.pattern_input_bytes) / c.pattern_bytes_per_second;
  if (overheads.compiles && !(job.is_cached && job.is_cached(plan)))
    parts.compile_seconds =
        probe != nullptr && probe->compile_seconds > 0 ? probe->compile_seconds : compile_seconds(machine, plan);

  const double count_seconds = blocks * c.count_seconds +
                               machine.interconnect.sum_seconds(placement.ranks_per_node, placement.nodes()) * 2 +
                               (machine.is_gpu() ? 1 : blocks) * cells_per_processor / c.count_cells_per_second;
  const Index counts = overheads.stats_every > 0 ? job.problem.steps / overheads.stats_every + 1 : 0;
  parts.output_seconds = real(counts) * count_seconds + real(overheads.array_cells) / c.array_cells_per_second +
                         real(overheads.pattern_output_cells) / c.pattern_cells_per_second +
                         real(overheads.picture_pixels) / c.picture_pixels_per_second +
                         snapshot_seconds(c, placement, overheads.snapshot_bytes);
  parts.output_seconds += analysis_seconds(machine, job);
  forecast.checkpoint_seconds = snapshot_seconds(c, placement, job.problem.packed_bytes());
  if (overheads.checkpoint_every_seconds > 0) parts.output_seconds += seconds_lost_to_checkpoints(machine, forecast);
}

}  // namespace halocell::model
