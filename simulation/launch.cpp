#include "simulation/launch.hpp"

#include <fmt/format.h>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "io/checkpoint/checkpoint_header.hpp"
#include "simulation/planning.hpp"

namespace halocell {
namespace {

Layout tuned_layout(const Record& record, const RunOptions& options, const Devices& devices, const World& world) {
  Layout layout = options.layout;
  layout.blocks = record.placement.devices();
  const DeviceDescription& device = devices.front()->description();
  layout = with_tuned_shape(layout, options.tuned_shapes, record.problem, device);
  if (options.machine) layout = with_tuned_shape(layout, options.machine->tuned_shapes, record.problem, device);
  layout.shape = world.broadcast_value(layout.shape);
  return layout;
}

}  // namespace

void check_same_problem(const Setup& setup, const World& world) {
  const Problem& problem = setup.problem;
  std::string mine = fmt::format("{} on {} ({}) from {} at generation {} for {}", problem.rule->identity(),
                                 format_extents(problem.size, problem.dimensions()), problem.boundary_name(),
                                 setup.soup ? fmt::format("soup {} with seed {}", setup.soup->density, setup.soup->seed)
                                 : setup.input ? "a file"
                                               : "its own start",
                                 setup.start_generation, counted(problem.steps, "step"));
  if (!setup.soup && problem.rule->is_random()) mine += fmt::format(" with seed {}", problem.seed);
  if (problem.replicas) {
    mine += fmt::format(" in {} with digest {}", counted(problem.replica_count(), "replica"),
                        digest(identity_of(problem).replicas));
  }
  const std::string first = world.broadcast(mine);
  world.agree([&] {
    if (mine != first) throw InputError("its problem differs from rank 0's: {}, not {}", mine, first);
  });
}

Record begin_record(const Setup& setup) {
  return {.problem = setup.problem,
          .soup = setup.soup,
          .input = setup.input,
          .start_generation = setup.start_generation,
          .generation = setup.start_generation + setup.problem.steps};
}

Plan settle_plan(const Record& record, const RunOptions& options, const RunForecaster& forecaster,
                 const Devices& devices, const World& world) {
  Plan plan = make_plan(record.problem, forecaster.choose(record, tuned_layout(record, options, devices, world)),
                        devices, world);
  check_memory(plan, devices, world);
  return plan;
}

std::vector<Kernels> compile_kernels(const Plan& plan, const Devices& devices, const World& world, Reporter& reporter,
                                     Record& record) {
  const Stopwatch compiling;
  std::vector<Kernels> kernels;
  world.agree([&] {
    const KernelCache cache;
    if (cache.problem() && plan.device().kind != DeviceKind::kReference) {
      reporter.warning(
          fmt::format("kernels are not cached, as {}; HALOCELL_CACHE names another folder", *cache.problem()));
    }
    const KernelFactory factory(plan, cache);
    for (const auto& device : devices) kernels.push_back(factory.load(*device));
    record.gates = plan.gates();
    record.overheads.compiles = cache.misses() > 0;
  });
  record.overheads.compiles = world.any(record.overheads.compiles);
  record.compile_seconds = world.max(compiling.seconds());
  return kernels;
}

}  // namespace halocell
