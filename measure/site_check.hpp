// Checks a new site: whether each transport moves halos correctly between these devices, and how fast.
#pragma once

#include "measure/halo_check.hpp"

namespace halocell::measure {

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
