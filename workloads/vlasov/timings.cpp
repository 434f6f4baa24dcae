#include "workloads/vlasov/timings.hpp"

#include <nlohmann/json.hpp>

#include <cmath>

namespace halocell::workloads::vlasov {
namespace {

constexpr std::array kTimedCurves{std::pair{"step_seconds", &Timings::step_seconds},
                                  std::pair{"sort_seconds", &Timings::sort_seconds},
                                  std::pair{"grid_seconds", &Timings::grid_seconds}};

}  // namespace

bool Timings::are_of(const DeviceDescription& other) const {
  return device == TimedDevice::of(other) && (!is_built_in || device.kind == DeviceKind::kCuda);
}

std::string class_of(const Timings& timings) {
  return fmt::format("{} on {}", name_of(timings.variant), timings.device.title());
}

nlohmann::ordered_json to_json(const Timings& timings) {
  nlohmann::ordered_json json = timings.device.json();
  json["variant"] = name_of(timings.variant);
  json["kernel_shape"] = format_config(timings.config);
  json["load_seconds"] = to_four_digits(timings.load_seconds);
  for (const auto& [key, curve] : kTimedCurves) json[key] = curve_json(timings.*curve);
  return json;
}

Timings read_timings(const JsonReader& json) {
  Timings timings{.device = TimedDevice::read(json),
                  .variant = static_cast<Variant>(json["variant"].choice({kVariantNames.begin(), kVariantNames.end()})),
                  .load_seconds = json["load_seconds"].number(0, 1)};
  try {
    timings.config = parse_config(json["kernel_shape"].text());
  } catch (const InputError&) {
    json["kernel_shape"].refuse("a kernel config");
  }
  for (const auto& [key, curve] : kTimedCurves) timings.*curve = read_curve(json[key], kMaxParticles);
  return timings;
}

Timings timings_for(const DeviceDescription& device, Variant variant, Reporter& reporter) {
  std::vector<Timings> all;
  const auto take = [&](const JsonReader& json, bool is_built_in) {
    all.emplace_back(read_timings(json)).is_built_in = is_built_in;
  };
  for_each_timing("vlasov", kTunedClusters, take, reporter);
  std::erase_if(all, [&](const Timings& each) {
    return each.device.kind != device.kind || each.variant != variant ||
           (!each.is_built_in && each.device.name != device.name);
  });
  return std::ranges::min(all, {}, [&](const Timings& each) {
    return std::tuple(!each.are_of(device), each.is_built_in, std::abs(each.device.processors - device.processors));
  });
}

Config config_for(const std::optional<Config>& asked, const Timings& timings, const DeviceDescription& device) {
  return asked.value_or(timings.are_of(device) ? timings.config : default_config(device.kind));
}

}  // namespace halocell::workloads::vlasov
