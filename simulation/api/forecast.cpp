#include "model/scaling.hpp"
#include "simulation/api/translation.hpp"
#include "simulation/overheads.hpp"
#include "simulation/profiles.hpp"

namespace halocell::api {

Forecast forecast(const Problem& problem, const Layout& layout, const Allocation& allocation) {
  return translating_errors(1, [&] {
    if (layout.machine.empty()) throw InputError("a forecast needs a layout that names a machine");
    model::Machine machine = open_machine(layout.machine);
    add_remembered_shapes(machine);
    const DeviceRequest devices = devices_of(layout);
    check_backend(machine, devices.backend);
    if (std::min({allocation.nodes, allocation.ranks_per_node.value_or(1), allocation.gpus_per_node.value_or(1)}) < 1) {
      throw InputError("an allocation's counts must be at least 1");
    }
    const Setup setup = setup_of(problem);
    model::Allocation nodes{allocation.nodes, allocation.ranks_per_node, allocation.gpus_per_node, layout.threads,
                            layout.slices};
    if (devices.gpus) use_named_gpus(machine, *devices.gpus, nodes);
    const model::Forecast found = model::forecast(machine, {setup.problem, layout_of(layout, setup.problem),
                                                            model::place(machine, nodes), overheads_of(setup, {})});

    Layout settled = layout;
    const halocell::Layout& chosen = found.job.layout;
    settled.split.assign(chosen.split->begin(), chosen.split->begin() + setup.problem.dimensions());
    settled.halo_depth = chosen.halo_depth;
    settled.overlap = chosen.overlap;
    return Forecast{.step_seconds = found.step_seconds,
                    .low_seconds = found.low_seconds,
                    .high_seconds = found.high_seconds,
                    .total_seconds = found.total_seconds,
                    .efficiency = found.efficiency(),
                    .gpu_hours = found.gpu_hours,
                    .node_hours = found.node_hours,
                    .bytes_per_device = found.bytes_per_device,
                    .fits = found.fits,
                    .bottleneck = found.bottleneck,
                    .unmeasured = found.unmeasured,
                    .layout = settled};
  });
}

}  // namespace halocell::api
