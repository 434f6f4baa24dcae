#include "model/machine.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell::model {
namespace {

std::string describe(const DeviceDescription& device) {
  return fmt::format("{} ({}, {})", in_quotes(device.name), name_of(device.kind), in_quotes(device.target));
}

/// A link that is given its figures by hand counts as an estimate.
bool override_link(Link& link, std::string_view field, double value) {
  if (field == "latency_seconds" || field == "bytes_per_second") {
    for (LinkPiece& piece : link.pieces)
      (field == "latency_seconds" ? piece.latency_seconds : piece.bytes_per_second) = value;
  } else if (field == "message_seconds" || field == "host_message_seconds") {
    (field == "message_seconds" ? link.message_seconds : link.host_message_seconds) = value;
  } else if (field == "hidden_share") {
    link.hidden_share = value;
  } else {
    return false;
  }
  link.largest_measured_bytes = 0;
  return true;
}

bool assign(Machine& machine, std::string_view name, double value) {
  if (name == "memory_bytes" || name == "ports_per_node") {
    (name == "memory_bytes" ? machine.memory_bytes : machine.ports_per_node) = value;
    return true;
  }
  for (const ConstantName& constant : constant_names()) {
    if (constant.name != name || constant.nominal(machine.device.kind) == 0) continue;
    machine.constants.*constant.member = value;
    return true;
  }
  const std::size_t dot = name.rfind('.');
  const std::string_view links = name.substr(0, dot);
  bool known = false;
  for (auto& [route, link] : machine.links) {
    if (links == route.name() || (links == "network" && route.locality == Locality::kNetwork)) {
      known = override_link(link, name.substr(dot + 1), value);
    }
  }
  return known;
}

}  // namespace

Plan plan_for(const Machine& machine, const Job& job) {
  DeviceDescription device = machine.device;
  device.processors = job.placement.processors;
  Layout layout = job.layout;
  layout.blocks = job.placement.devices();
  return {job.problem, with_tuned_config(layout, machine.tuned_configs, job.problem, device), device};
}

std::optional<std::string> hardware_mismatch(const Machine& machine, const DeviceDescription& device) {
  const DeviceDescription& own = machine.device;
  if (own.kind == device.kind && own.target == device.target && (own.name == device.name || machine.estimate)) {
    return std::nullopt;
  }
  return fmt::format("the hardware is {}, and the profile is of other hardware, {}", describe(device), describe(own));
}

void check_constant(std::string_view name, double value) {
  // The equations divide by these.
  const bool positive = name.ends_with("per_second") || name.ends_with("_bytes") || name.ends_with("ports_per_node") ||
                        name == "crowding_power";
  const double low = name.ends_with("sharpness") ? 1 : positive ? 1e-3 : 0;
  const double high = name.ends_with("hidden_share") ? 1 : name.ends_with("sharpness") ? 1e3 : 1e18;
  if (!(value >= low && value <= high)) throw InputError("{} must be from {} to {}, not {}", name, low, high, value);
}

void override_constant(Machine& machine, std::string_view name, double value) {
  if (assign(machine, name, value)) {
    if (std::ranges::count(machine.overridden, name) == 0) machine.overridden.emplace_back(name);
    return check_constant(name, value);
  }
  std::vector<std::string_view> names{"memory_bytes", "ports_per_node"};
  for (const ConstantName& constant : constant_names()) {
    if (constant.nominal(machine.device.kind) > 0) names.push_back(constant.name);
  }
  std::vector<std::string> routes;
  routes.reserve(machine.links.size());
  for (const auto& [route, link] : machine.links) routes.push_back(route.name());
  throw InputError(
      "this machine has no constant {}. It has {}; and LINK.latency_seconds, .bytes_per_second, .message_seconds, "
      ".host_message_seconds and .hidden_share for the links {} and network (all that cross it)",
      in_quotes(name), fmt::join(names, ", "), fmt::join(routes, ", "));
}

}  // namespace halocell::model
