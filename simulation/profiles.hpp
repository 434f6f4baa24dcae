// Finds the machine profile that a user means.
#pragma once

#include "model/scaling.hpp"

namespace halocell {

/// A file, or else a preset. Throws InputError.
model::Machine open_machine(const std::string& name);

/// Throws InputError if one is asked for that the profile is not of.
void check_backend(const model::Machine& machine, std::optional<DeviceKind> asked);

/// Those that this user has tuned for the machine's hardware.
void add_remembered_shapes(model::Machine& machine);

/// Gives each node the GPUs that a run names, as in DeviceRequest, on one rank unless the allocation says otherwise.
void use_named_gpus(const model::Machine& machine, const std::vector<int>& gpus, model::Allocation& allocation);

}  // namespace halocell
