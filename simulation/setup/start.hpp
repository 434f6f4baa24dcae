// Gives a new simulation its first generation.
#pragma once

#include "engine/engine.hpp"
#include "simulation/setup/setup.hpp"

namespace halocell::simulation {

/// Collective. From the soup or the input, and for a C++ rule from its own start too.
void load_start(const Setup& setup, engine::Engine& engine);

}  // namespace halocell::simulation
