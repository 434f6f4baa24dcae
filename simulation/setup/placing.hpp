// Puts a pattern on its grid, and makes a grid for one that is unbounded.
#pragma once

#include "simulation/setup/setup.hpp"

namespace halocell::simulation {

/// These two set the setup's offset, and throw InputError. `own_grid` is the one that the pattern's file gives.
void place_on_grid(const ProblemRequest& request, bool own_grid, Setup& setup);
void place_on_plane(const ProblemRequest& request, Setup& setup);

/// The grid for the cells of `box` to grow on for the problem's steps. One more generation's reach stays empty.
Box room_to_grow(const Problem& problem, const Box& box);

}  // namespace halocell::simulation
