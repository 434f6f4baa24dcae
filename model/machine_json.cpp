#include "model/machine_json.hpp"

#include <nlohmann/json.hpp>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/json_reader.hpp"
#include "base/json_text.hpp"
#include "base/sourced.hpp"
#include "base/text.hpp"
#include "model/automaton/step_estimate.hpp"
#include "model/presets.hpp"

namespace halocell::model {
namespace {

using Json = nlohmann::ordered_json;

/// More digits would only be noise to a reader.
double rounded(double value) { return *parse_number<double>(fmt::format("{:.5g}", value)); }

Json link_json(const Link& link) {
  Json pieces = Json::array();
  for (const LinkPiece& piece : link.pieces) {
    pieces.push_back({{"from_bytes", rounded(piece.from_bytes)},
                      {"latency_seconds", rounded(piece.latency_seconds)},
                      {"bytes_per_second", rounded(piece.bytes_per_second)}});
  }
  return {{"pieces", pieces},
          {"message_seconds", rounded(link.message_seconds)},
          {"host_message_seconds", rounded(link.host_message_seconds)},
          {"hidden_share", rounded(link.hidden_share)},
          {"largest_measured_bytes", link.largest_measured_bytes}};
}

/// For the reader only: these follow from the constants.
Json derived_json(const Machine& exact) {
  Machine machine = exact;
  // From the constants as they are saved, so that a profile that is read and written again stays the same.
  for (const ConstantName& constant : constant_names())
    machine.constants.*constant.member = rounded(machine.constants.*constant.member);
  const double logic_rate = machine.constants.gates_per_second * machine.device.processors;
  Json json{{"gates_per_second", rounded(logic_rate)}, {"kernel_efficiency", rounded(kernel_efficiency(machine))}};
  for (const double bytes : {1e6, 1e7, 3e7, 1e8, 1e9}) {
    json["bytes_per_second_by_working_set"][format_bytes(bytes)] = rounded(bytes_per_second_at(machine, bytes));
  }
  return json;
}

Json fit_json(const Machine& machine) {
  Json runs = Json::array();
  for (const CalibrationRun& run : machine.calibration_runs) {
    runs.push_back(
        {{"job", run.job}, {"step_seconds", rounded(run.step_seconds)}, {"residual", rounded(run.residual)}});
  }
  return {{"noise", rounded(machine.noise)},
          {"residual_p90", rounded(machine.residual_p90)},
          {"measured_devices", machine.measured_devices},
          {"largest_measured_cells", machine.largest_measured_cells},
          {"runs", runs}};
}

double read_constant(const JsonReader& parent, const std::string& name) {
  const double value = parent[name].number();
  Sourced{name, parent.place()}.parse([&](const std::string& key) { check_constant(key, value); });
  return value;
}

Link read_link(const JsonReader& json) {
  Link link{{},
            read_constant(json, "message_seconds"),
            read_constant(json, "host_message_seconds"),
            read_constant(json, "hidden_share"),
            json["largest_measured_bytes"].number()};
  for (const JsonReader& piece : json["pieces"].items()) {
    const double from = link.pieces.empty() ? piece["from_bytes"].number(0, 0)
                                            : piece["from_bytes"].number(link.pieces.back().from_bytes);
    link.pieces.push_back({from, read_constant(piece, "latency_seconds"), read_constant(piece, "bytes_per_second")});
  }
  if (link.pieces.empty()) json["pieces"].refuse("a list of at least one piece");
  return link;
}

void read_hardware(const JsonReader& json, Machine& machine) {
  constexpr int kMaxProcessors = 1 << 16;
  DeviceDescription& device = machine.device;
  device.kind = static_cast<DeviceKind>(json["backend"].choice({"cuda", "cpu"}));
  device.name = json["device"].text();
  device.target = json["target"].text();
  device.processors = static_cast<int>(json["processors"].integer(1, kMaxProcessors));
  if (machine.is_gpu()) {
    device.registers_per_processor = static_cast<int>(json["registers_per_processor"].integer(1024, 1 << 24));
    machine.gpus_per_node = static_cast<int>(json["gpus_per_node"].integer(1, 1024));
    machine.has_nccl = json["nccl"].boolean();
  } else {
    device.vector_bits = static_cast<int>(json["vector_bits"].integer(kWordBits, 4096));
  }
  machine.memory_bytes = read_constant(json, "memory_bytes");
  machine.ports_per_node = read_constant(json, "ports_per_node");
}

void read_fit(const JsonReader& json, Machine& machine) {
  machine.noise = json["noise"].number(0, 10);
  machine.residual_p90 = json["residual_p90"].number(0, 10);
  machine.measured_devices = json["measured_devices"].integer(0, kMaxDevices);
  machine.largest_measured_cells = json["largest_measured_cells"].number();
  for (const JsonReader& run : json["runs"].items()) {
    machine.calibration_runs.push_back({run["job"].text(), run["step_seconds"].number(), run["residual"].number(-1)});
  }
}

}  // namespace

std::string to_json(const Machine& machine) {
  const DeviceDescription& device = machine.device;
  Json json{{"format_version", kMachineFormatVersion}, {"name", machine.name}, {"estimate", machine.estimate}};
  Json& hardware = json["hardware"] = {{"backend", name_of(device.kind)},
                                       {"device", device.name},
                                       {"target", device.target},
                                       {"processors", device.processors},
                                       {"memory_bytes", machine.memory_bytes},
                                       {"ports_per_node", machine.ports_per_node}};
  if (machine.is_gpu()) {
    hardware["registers_per_processor"] = device.registers_per_processor;
    hardware["gpus_per_node"] = machine.gpus_per_node;
    hardware["nccl"] = machine.has_nccl;
  } else {
    hardware["vector_bits"] = device.vector_bits;
  }
  for (const ConstantName& constant : constant_names()) {
    if (constant.nominal(device.kind) > 0)
      json["constants"][std::string(constant.name)] = rounded(machine.constants.*constant.member);
  }
  json["derived"] = derived_json(machine);
  json["links"] = json["rule_factors"] = Json::object();
  for (const auto& [route, link] : machine.links) {
    if (link.largest_measured_bytes > 0) json["links"][route.name()] = link_json(link);
  }
  for (const auto& [rule, factor] : machine.rule_factors) json["rule_factors"][rule] = rounded(factor);
  for (const auto& [name, config] : machine.tuned_configs) json["tuned_shapes"][name] = format_config(config);
  json["fit"] = fit_json(machine);
  return json_text(json);
}

std::string fingerprint(const Machine& machine) {
  // A record has the config that ran, wherever that was kept.
  Machine untuned = machine;
  untuned.tuned_configs.clear();
  std::string text = to_json(untuned);
  for (const auto& [route, link] : machine.links) text += route.name() + json_text(link_json(link));
  return digest(text);
}

TunedConfigs read_tuned_configs(const JsonReader& json) {
  TunedConfigs configs;
  for (const std::string& name : json.keys())
    configs[name] = Sourced{json[name].text(), json[name].place()}.parse(parse_config);
  return configs;
}

Machine read_machine(const std::filesystem::path& path) {
  const JsonReader json = JsonReader::open(path, "machine profile", kMachineFormatVersion);
  Machine machine;
  read_hardware(json["hardware"], machine);
  machine.name = json["name"].text();
  machine.estimate = json["estimate"].boolean();
  for (const ConstantName& constant : constant_names()) {
    if (constant.nominal(machine.device.kind) == 0) continue;
    const std::string name(constant.name);
    const bool left_out = constant.optional && !json["constants"].has(name);
    machine.constants.*constant.member =
        left_out ? constant.nominal(machine.device.kind) : read_constant(json["constants"], name);
  }
  Machine with_all_routes = machine;
  add_estimated_links(with_all_routes);
  for (const auto& [route, estimate] : with_all_routes.links) {
    if (json["links"].has(route.name())) machine.links[route] = read_link(json["links"][route.name()]);
  }
  if (machine.links.size() != json["links"].keys().size()) json["links"].refuse("named like mpi.node or nccl.network");
  add_estimated_links(machine);
  const JsonReader factors = json["rule_factors"];
  for (const std::string& rule : factors.keys()) machine.rule_factors[rule] = factors[rule].number(1e-3, 1e3);
  if (json.has("tuned_shapes")) machine.tuned_configs = read_tuned_configs(json["tuned_shapes"]);
  read_fit(json["fit"], machine);
  return machine;
}

}  // namespace halocell::model
