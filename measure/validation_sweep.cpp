// The runs that `validate` makes for itself.
#include "measure/trial_runs.hpp"
#include "measure/validation.hpp"
#include "rules/catalogue.hpp"
#include "simulation/interrupts.hpp"

namespace halocell::measure {
namespace {

using model::Allocation;

/// 1, 2, 4 and so on, and `most` itself.
std::vector<Index> doublings(Index most) {
  std::vector<Index> counts;
  for (Index count = 1; count < most; count *= 2) counts.push_back(count);
  counts.push_back(most);
  return counts;
}

std::vector<Allocation> allocations_here(const model::Machine& machine, const Devices& devices,
                                         const comm::World& world) {
  std::vector<Allocation> allocations;
  const RankMap ranks(world);
  const bool shared = simulation::ranks_share_gpus(devices, world);
  const int threads = static_cast<int>(-world.max(-devices.front()->description().processors));
  if (world.size() > 1 && !shared) {
    for (const Index count : doublings(ranks.ranks_per_node()))
      allocations.push_back({.ranks_per_node = count, .threads = threads});
    for (const Index nodes : doublings(ranks.nodes())) {
      if (nodes > 1)
        allocations.push_back({.nodes = nodes, .ranks_per_node = ranks.ranks_per_node(), .threads = threads});
    }
  } else if (machine.is_gpu()) {
    for (const Index slices : doublings(world.broadcast_value(can_slice_gpu()) ? 8 : 1)) {
      allocations.push_back({.ranks_per_node = 1, .slices = static_cast<int>(slices)});
    }
  } else {
    for (const Index count : doublings(threads)) allocations.push_back({.ranks_per_node = 1, .threads = count});
    allocations.push_back({.ranks_per_node = 1, .threads = 1, .slices = 3});
  }
  return allocations;
}

}  // namespace

std::vector<Record> run_sweep(const model::Machine& machine, const SweepRequest& request, const comm::World& world,
                              Reporter& reporter) {
  constexpr double kJobSeconds = 0.1;
  // These stay open throughout, or each job would pay to start the GPU again.
  const Devices devices = simulation::open_devices({.backend = machine.device.kind}, world, reporter);
  world.agree([&] {
    const auto mismatch = model::hardware_mismatch(machine, devices.front()->description());
    if (mismatch) throw InputError("runs here cannot test this profile: {}", *mismatch);
  });

  model::SweepDesign design{request.count, request.seed,
                            request.rules, allocations_here(machine, devices, world),
                            1024,          machine.is_gpu() ? 262144 : 32768,
                            true};
  for (const char* name : {"B3/S23", "B3678/S34678", "B36/S125", "B2/S34H"}) {
    if (request.rules.empty()) design.rules.push_back(rules::parse_rule(name));
  }
  const RankMap ranks(world);
  std::vector<model::SweepJob> jobs = model::design_sweep(machine, design);
  for (model::SweepJob& job : jobs) {
    job.job.problem.steps = world.broadcast_value(model::steps_lasting(machine, job.job, kJobSeconds));
  }
  // A job's tries lie far apart, so that one disturbance does not slow them all.
  std::vector<Tries> tries(jobs.size());
  const auto turns = static_cast<Index>(jobs.size() * std::tuple_size_v<Tries>);
  for (Index turn = 0; turn < turns; ++turn) {
    reporter.progress(turn, turns);
    simulation::check_interrupt(reporter, world);
    const model::SweepJob& job = jobs[turn % jobs.size()];
    Record& record = tries[turn % jobs.size()][turn / jobs.size()];
    world.on_members(ranks.is_in(job.allocation),
                     [&](const comm::World& members) { record = run_job(machine, job, members); });
  }
  reporter.progress(1, 1);
  std::vector<Record> records;
  if (world.is_root()) std::ranges::transform(tries, std::back_inserter(records), median_of);
  return records;
}

}  // namespace halocell::measure
