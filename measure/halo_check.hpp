// The halo test. Each cell carries its position and generation, which exposes a stale or misplaced ghost
// cell that a real rule might hide.
#pragma once

#include "engine/engine.hpp"

namespace halocell::measure {

struct HaloCase {
  Point size{1, 1, 1};
  Boundaries boundaries = all_axes(Boundary::kTorus);
  Layout layout;
  int dimensions = 2;
};

struct HaloResult {
  std::uint64_t cells_checked = 0;
  std::uint64_t wrong_cells = 0;
};

/// Collective. Exchanges a few generations of stamps, and looks at every cell of every block and its margin.
HaloResult check_halos(const HaloCase& halo_case, const Devices& devices, const comm::World& world,
                       const TransportChoice& transport);

/// Collective. A simulation that can exchange halos, but has no kernel to step with.
std::unique_ptr<engine::Engine> exchange_only(const Plan& plan, const Devices& devices, const comm::World& world,
                                              const TransportChoice& transport);

}  // namespace halocell::measure
