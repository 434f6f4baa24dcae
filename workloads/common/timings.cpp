#include "workloads/common/timings.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "workloads/common/team_kernels.hpp"

namespace halocell::workloads {

TimedDevice TimedDevice::read(const JsonReader& json) {
  return {static_cast<DeviceKind>(json["backend"].choice({"cuda", "cpu"})), json["device"].text(),
          static_cast<int>(json["processors"].integer(1, 1 << 20))};
}

nlohmann::ordered_json TimedDevice::json() const {
  return {{"backend", name_of(kind)}, {"device", name}, {"processors", processors}};
}

std::string TimedDevice::title() const {
  return fmt::format("{}, {} {}", name, processors, kind == DeviceKind::kCuda ? "multiprocessors" : "threads");
}

double to_four_digits(double value) { return std::stod(fmt::format("{:.3e}", value)); }

nlohmann::ordered_json curve_json(const model::Curve& curve) {
  nlohmann::ordered_json json;
  for (const auto& [count, seconds] : curve.entries) json.push_back({std::llround(count), to_four_digits(seconds)});
  return json;
}

model::Curve read_curve(const JsonReader& json, Index greatest_count) {
  constexpr double kLongestSeconds = 1e6;
  model::Curve curve;
  for (const JsonReader& entry : json.items()) {
    const std::vector<JsonReader> pair = entry.items();
    if (pair.size() != 2) entry.refuse("a count and its seconds");
    const Index least = curve.entries.empty() ? 1 : std::llround(curve.entries.back().x) + 1;
    curve.entries.push_back({real(pair[0].integer(least, greatest_count)), pair[1].number(0, kLongestSeconds)});
  }
  if (curve.entries.empty()) json.refuse("a list with an entry");
  return curve;
}

void for_each_timing(std::string_view workload, const tune::Winners& tuned,
                     const std::function<void(const JsonReader&, bool is_built_in)>& take, Reporter& reporter) {
  const auto take_all = [&](const JsonReader& by_class, bool is_built_in) {
    for (const std::string& name : by_class.keys()) take(by_class[name], is_built_in);
  };
  const std::string path = fmt::format("workloads/{}/timings.json", workload);
  const JsonReader built_in =
      JsonReader::parse(workload_files().at(path), path, "tuned shape", tune::kTuningFormatVersion);
  take_all(built_in[std::string(tuned.key)], true);
  tuned.read([&](const JsonReader& by_class) { take_all(by_class, false); }, reporter);
}

}  // namespace halocell::workloads
