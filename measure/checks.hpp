// What `halocell check` looks at: the installation, the site and the halos.
#pragma once

#include <string>
#include <vector>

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

struct Provision {
  std::string name;
  /// One for each GPU, and otherwise one. None if it is missing.
  std::vector<std::string> found;
  /// Why it is missing, and what cannot be done without it.
  std::string problem;
};

/// It starts no MPI, and never throws for what is missing.
std::vector<Provision> survey_installation();

struct TransportReport {
  std::string transport;
  /// Why it was not tried, if so.
  std::optional<std::string> skipped;
  HaloResult halos;
  /// One exchange of the smallest halo round a ring of all the blocks, packing included.
  double latency_seconds = 0;
  /// What each device sends in an exchange of large halos, over the time that takes.
  double bytes_per_second = 0;
};

/// Collective. Tries the chosen transport, or under kAuto each one in turn.
std::vector<TransportReport> check_site(const Devices& devices, const comm::World& world,
                                        const TransportChoice& choice);

}  // namespace halocell::measure
