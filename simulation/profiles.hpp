// Finds the machine profile that a user means, and the kernel configs that they have tuned.
#pragma once

#include "model/scaling.hpp"
#include "tune/winners.hpp"

namespace halocell::simulation {

/// A file, or else a preset. Throws InputError.
model::Machine open_machine(const std::string& name);

/// Throws InputError if one is asked for that the profile is not of.
void check_backend(const model::Machine& machine, std::optional<DeviceKind> asked);

inline constexpr tune::Winners kTunedConfigs{"tuned", "tuned_shapes"};
TunedConfigs remembered_configs(Reporter& reporter);

/// Those that this user has tuned for the machine's hardware.
void add_remembered_configs(model::Machine& machine);

/// Gives each node the GPUs that a run names, as in DeviceRequest, on one rank unless the allocation says otherwise.
void use_named_gpus(const model::Machine& machine, const std::vector<int>& gpus, model::Allocation& allocation);

}  // namespace halocell::simulation
