#include "cli/options/machine_options.hpp"

#include "base/text.hpp"
#include "cli/options/device_options.hpp"
#include "model/presets.hpp"
#include "simulation/profiles.hpp"

namespace halocell::cli {
namespace {

void apply_setting(const std::string& text, model::Machine& machine) {
  const std::vector<std::string> parts = split(text, "=");
  const std::optional<double> value = parse_number<double>(parts.back());
  if (parts.size() != 2 || !value) throw InputError("--set needs NAME=NUMBER, not {}", in_quotes(text));
  model::override_constant(machine, parts.front(), *value);
}

}  // namespace

OptionGroup machine_options() {
  return {"The machine",
          {{"machine", "FILE",
            "A profile from 'halocell calibrate', or an estimate: h100-infiniband, a100-infiniband or "
            "a100-cloud-ethernet."},
           {"network", "NAME", "Assume this network: infiniband-hdr, infiniband-edr, slingshot or cloud-ethernet."},
           {"ports-per-node", "N", "Network ports that a node's ranks share. Default: the profile's."},
           {"set", "NAME=VALUE", "Override a constant, as in network.bytes_per_second=12e9. Repeatable.", true}}};
}

std::optional<model::Machine> read_machine(const Settings& settings) {
  if (!settings.has("machine")) {
    for (const char* name : {"network", "ports-per-node", "set"}) {
      if (settings.has(name)) throw InputError("--{} changes a profile, and needs --machine", name);
    }
    return std::nullopt;
  }
  model::Machine machine = settings.get("machine")->parse(open_machine);
  if (const auto network = settings.get("network")) {
    network->parse([&](const std::string& name) { model::use_network_preset(machine, lower_case(name)); });
  }
  machine.ports_per_node = read_ports(settings).value_or(machine.ports_per_node);
  for (const Sourced& setting : settings.all("set"))
    setting.parse([&](const std::string& text) { apply_setting(text, machine); });
  return machine;
}

model::Machine require_machine(const Settings& settings) {
  std::optional<model::Machine> machine = read_machine(settings);
  if (!machine) throw InputError("--machine FILE is missing: 'halocell calibrate --output FILE' makes one");
  check_backend(*machine, read_backend(settings));
  add_remembered_shapes(*machine);
  return *machine;
}

std::optional<double> read_ports(const Settings& settings) { return settings.real("ports-per-node", 0.001, 1024); }

}  // namespace halocell::cli
