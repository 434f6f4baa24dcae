// Finds the machine profile that a user means, and the kernel configs that they have tuned.
#include <fmt/ranges.h>

#include "base/error.hpp"
#include "model/machine_json.hpp"
#include "model/presets.hpp"
#include "simulation/forecasting.hpp"

namespace halocell::simulation {

model::Machine open_machine(const std::string& name) {
  std::error_code ignored;
  if (std::filesystem::exists(name, ignored)) return model::read_machine(name);
  if (auto preset = model::machine_preset(name)) return *preset;
  throw InputError("there is no machine profile {}: 'halocell calibrate' makes one, and {} are built in", name,
                   fmt::join(model::machine_preset_names(), ", "));
}

void check_backend(const model::Machine& machine, std::optional<DeviceKind> asked) {
  if (asked.value_or(machine.device.kind) == machine.device.kind) return;
  throw InputError("--backend is {}, but the profile is of the {} back end", name_of(*asked),
                   name_of(machine.device.kind));
}

void use_named_gpus(const model::Machine& machine, const std::vector<int>& gpus, model::Allocation& allocation) {
  if (!machine.is_gpu()) throw InputError("--devices is for GPUs, and the profile is of CPUs");
  if (!allocation.gpus_per_node) allocation.gpus_per_node = gpus.empty() ? machine.gpus_per_node : std::ssize(gpus);
  if (!allocation.ranks_per_node) allocation.ranks_per_node = 1;
}

TunedConfigs remembered_configs(Reporter& reporter) {
  TunedConfigs configs;
  kTunedConfigs.read([&](const JsonReader& json) { configs.merge(model::read_tuned_configs(json)); }, reporter);
  return configs;
}

void add_remembered_configs(model::Machine& machine) {
  Reporter silent;
  for (const auto& entry : remembered_configs(silent)) {
    if (entry.first.starts_with(hardware_class(machine.device)))
      machine.tuned_configs.insert_or_assign(entry.first, entry.second);
  }
}

}  // namespace halocell::simulation
