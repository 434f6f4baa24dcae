// How every workload's tuner begins.
#pragma once

#include "tune/winners.hpp"
#include "workloads/common/hardware.hpp"

namespace halocell::workloads {

enum class Slices { kRefuse, kTimeTheFirst };

/// Collective. Throws InputError unless one process asks for one device, and winners can be kept.
inline Hardware hardware_to_tune(const api::Layout& layout, const tune::Winners& winners, const comm::World& world,
                                 Reporter& reporter, Slices slices = Slices::kRefuse) {
  world.agree([&] {
    if (world.size() > 1) throw InputError("tune runs in one process: start it alone");
    check_backend(layout.backend);
  });
  winners.prepare();
  Hardware hardware(layout, world, reporter);
  if (hardware.placement.devices() > (slices == Slices::kRefuse ? 1 : hardware.placement.slices))
    throw InputError("tune times one device: leave out --devices{}", slices == Slices::kRefuse ? " and --slices" : "");
  return hardware;
}

}  // namespace halocell::workloads
