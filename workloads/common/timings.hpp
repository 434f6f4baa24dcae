// What every workload's timings have: the device that they are of, and tables of seconds by a count.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/device_description.hpp"
#include "base/json_reader.hpp"
#include "model/core/curve.hpp"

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

}  // namespace halocell::workloads
