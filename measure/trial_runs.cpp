#include "measure/trial_runs.hpp"

namespace halocell::measure {

Record median_of(Tries tries) {
  std::ranges::sort(tries, {}, &Record::step_seconds);
  return tries[1];
}

RankMap::RankMap(const comm::World& world) : place_(world.node().rank()) {
  const std::vector<std::vector<Index>> places = world.all_gather_values(std::vector{place_});
  const auto leaders_before = [&](int rank) {
    return std::count(places.begin(), places.begin() + rank, std::vector<Index>{0});
  };
  nodes_ = leaders_before(world.size());
  ranks_per_node_ = static_cast<Index>(-world.max(-world.node().size()));
  node_ = world.node().broadcast_value(leaders_before(world.rank()));
}

bool can_slice_gpu() {
  try {
    return open_gpus({0}, {.slices = 2}).size() == 2;
  } catch (const InputError&) {
    return false;
  }
}

Record run_job(const model::Machine& machine, const model::SweepJob& job, const comm::World& world,
               simulation::RunOptions options) {
  options.devices = {.backend = machine.device.kind, .slicing = {job.allocation.slices, job.allocation.slice_size}};
  if (!machine.is_gpu()) options.devices.threads = job.job.placement.processors;
  options.layout = job.job.layout;
  options.tuned_configs = machine.tuned_configs;
  options.engine = {job.allocation.transport, job.allocation.graphs};
  options.starts_process = false;
  options.started = {};
  Reporter silent;
  return simulation::run(simulation::with_usual_start(job.job.problem), options, world, silent);
}

Record median_run(const model::Machine& machine, const model::SweepJob& job, const comm::World& world) {
  Tries tries;
  for (Record& record : tries) record = run_job(machine, job, world);
  return median_of(tries);
}

model::Observation observe(const model::Machine& machine, const Record& record) {
  const model::Job job = model::job_of(record);
  return {model::count_run(model::plan_for(machine, job), job), record.step_seconds};
}

void note_as_fitted(const Record& record, double residual, model::Machine& machine) {
  machine.calibration_runs.push_back({describe(model::job_of(record)), record.step_seconds, residual});
}

int small_slice(const DeviceDescription& gpu) {
  return static_cast<int>(std::max<Index>(round_down(gpu.processors / 8, 2), 2));
}

}  // namespace halocell::measure
