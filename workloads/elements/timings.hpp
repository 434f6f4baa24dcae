// What the tuner has found for a kind of integration on a device: the config that won, and how long it takes.
#pragma once

#include "tune/winners.hpp"
#include "workloads/common/timings.hpp"
#include "workloads/elements/config.hpp"

namespace halocell::workloads::fem {

struct Timings {
  TimedDevice device;
  Kind kind;
  Config config;
  /// By the count of elements: the kernels' seconds, and the host's for the pattern and the copies.
  model::Curve kernel_seconds;
  model::Curve prepare_seconds;
};

/// Past the last entry, by the slope of the whole curve. That of its end would be too steep after a cache.
double seconds_at(const model::Curve& curve, Index elements);

inline constexpr tune::Winners kTunedElements{"tuned-elements", "timings"};

nlohmann::ordered_json to_json(const Timings& timings);
void keep(const Timings& timings);
/// Of a device of that name, with the nearest count of processors: this user's own, or else those built in.
std::optional<Timings> timings_for(const DeviceDescription& device, const Kind& kind, Reporter& reporter);

}  // namespace halocell::workloads::fem
