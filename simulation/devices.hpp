// Picks and opens this rank's devices, in agreement with the other ranks.
#pragma once

#include <optional>

#include "base/error.hpp"
#include "comm/world.hpp"
#include "device/gpus.hpp"
#include "engine/engine.hpp"
#include "plan/plan.hpp"

namespace halocell::simulation {

inline constexpr int kMaxSlices = 256;

struct DeviceRequest {
  /// Empty takes GPUs if every rank has one, and CPUs if not.
  std::optional<DeviceKind> backend;
  /// Empty takes the rank's share of the cores.
  std::optional<int> threads;
  /// GPU ordinals; an empty list means all. Ranks of a node that name the same GPUs share them among
  /// themselves. With no list, each rank takes one.
  std::optional<std::vector<int>> gpus;
  /// On the host, each slice is a block, and they take turns on the rank's threads.
  Slicing slicing;
};

/// Collective. Every rank gets equally many devices of one kind.
Devices open_devices(const DeviceRequest& request, const comm::World& world, Reporter& reporter);

/// Collective. Those that this rank may keep busy, whatever its devices are.
int host_threads(const DeviceRequest& request, const comm::World& world);

/// Collective. Whether any rank has more of those than its share of the cores.
bool threads_share_cores(const DeviceRequest& request, const comm::World& world);

/// Collective. Throws InputError, on every rank, if the transport that was asked for cannot work.
Placement placement_of(const Devices& devices, const DeviceRequest& request, const comm::Connection& connection,
                       bool graphs, const comm::World& world);

/// Collective.
bool ranks_share_gpus(const Devices& devices, const comm::World& world);

/// This rank's share of `pool`, among the `sharers` ranks that have the same pool.
std::vector<int> share_gpus(const std::vector<int>& pool, bool several, int place, int sharers);

}  // namespace halocell::simulation
