// Gives a new simulation its first generation.
#pragma once

#include "engine/simulation.hpp"
#include "simulation/setup/setup.hpp"

namespace halocell {

/// Collective. From the soup or the input, and for a C++ rule from its own start too.
void load_start(const Setup& setup, Simulation& simulation);

}  // namespace halocell
