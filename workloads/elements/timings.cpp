#include "workloads/elements/timings.hpp"

#include <nlohmann/json.hpp>

#include "workloads/elements/mesh.hpp"

namespace halocell::workloads::fem {
namespace {

Timings read_timings(const JsonReader& json) {
  return {TimedDevice::read(json),
          {static_cast<Shape>(json["shape"].choice({kShapeNames.begin(), kShapeNames.end()})),
           static_cast<scheme::Equation>(json["equation"].choice({kEquationNames.begin(), kEquationNames.end()}))},
          read_config(json),
          read_curve(json["kernel_seconds"], kMaxElements),
          read_curve(json["prepare_seconds"], kMaxElements)};
}

}  // namespace

double seconds_at(const model::Curve& curve, Index elements) {
  const bool is_within = real(elements) <= curve.entries.back().x;
  if (is_within) return curve.at(real(elements));
  const model::Curve::Entry start = curve.entries.size() > 1 ? curve.entries.front() : model::Curve::Entry{};
  return model::Curve{{start, curve.entries.back()}}.at(real(elements));
}

nlohmann::ordered_json to_json(const Timings& timings) {
  nlohmann::ordered_json json = timings.device.json();
  json["shape"] = kShapeNames[timings.kind.shape];
  json["equation"] = kEquationNames[timings.kind.equation];
  json.update(to_json(timings.config));
  json["kernel_seconds"] = curve_json(timings.kernel_seconds);
  json["prepare_seconds"] = curve_json(timings.prepare_seconds);
  return json;
}

void keep(const Timings& timings) {
  kTunedElements.keep(fmt::format("{} on {}", timings.kind.title(), timings.device.title()), to_json(timings));
}

std::optional<Timings> timings_for(const DeviceDescription& device, const Kind& kind, Reporter& reporter) {
  return nearest_timings("elements", kTunedElements, read_timings, device, kind, reporter);
}

}  // namespace halocell::workloads::fem
