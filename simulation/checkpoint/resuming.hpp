// Whether a run is the one that a checkpoint is of, and what it takes from there.
#pragma once

#include "comm/world.hpp"
#include "io/checkpoint/checkpoint_header.hpp"
#include "simulation/setup/setup.hpp"

namespace halocell::simulation {

/// Collective. Replicas whose seeds are open get those of the checkpoint at this path, if it has as many.
Setup with_resumed_seeds(Setup setup, const std::filesystem::path& checkpoint, const comm::World& world);

/// Throws InputError, with the file's `name`, unless the setup's run, whose identity is `wanted`, can go on from it.
/// Gives the header as it would be written today.
io::CheckpointHeader fit_to_resume(io::CheckpointHeader found, const Setup& setup, const io::RunIdentity& wanted,
                                   const std::string& name);

}  // namespace halocell::simulation
