// What every workload's timings have: the device that they are of, and tables of seconds by a count.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <optional>

#include "base/device_description.hpp"
#include "base/json_reader.hpp"
#include "model/core/curve.hpp"
#include "tune/winners.hpp"

namespace halocell::workloads {

struct TimedDevice {
  DeviceKind kind = DeviceKind::kCpu;
  std::string name;
  int processors = 1;

  static TimedDevice of(const DeviceDescription& device) { return {device.kind, device.name, device.processors}; }
  /// From an object that has the keys of json(). Throws InputError.
  static TimedDevice read(const JsonReader& json);
  nlohmann::ordered_json json() const;
  /// "NVIDIA H100, 132 multiprocessors".
  std::string title() const;

  friend bool operator==(const TimedDevice&, const TimedDevice&) = default;
};

/// Four digits are more than a timing has.
double to_four_digits(double value);

/// A list of pairs, each a count and its seconds.
nlohmann::ordered_json curve_json(const model::Curve& curve);
/// Throws InputError.
model::Curve read_curve(const JsonReader& json, Index greatest_count);

/// Gives `take` each entry of a workload's built-in timings, and then each of this user's own.
void for_each_timing(std::string_view workload, const tune::Winners& tuned,
                     const std::function<void(const JsonReader&, bool is_built_in)>& take, Reporter& reporter);

/// Those of a kind on that model of device, with the nearest count of processors. This user's own win a tie.
template <class Timings, class Kind>
std::optional<Timings> nearest_timings(std::string_view workload, const tune::Winners& tuned,
                                       Timings (*read)(const JsonReader&), const DeviceDescription& device,
                                       const Kind& kind, Reporter& reporter) {
  std::optional<Timings> nearest;
  const auto distance = [&](const Timings& each) { return std::abs(each.device.processors - device.processors); };
  const auto take = [&](const JsonReader& json, bool /*is_built_in*/) {
    const Timings each = read(json);
    const bool suits = each.kind == kind && each.device.kind == device.kind && each.device.name == device.name;
    if (suits && (!nearest || distance(each) <= distance(*nearest))) nearest = each;
  };
  for_each_timing(workload, tuned, take, reporter);
  return nearest;
}

}  // namespace halocell::workloads
