// Surfaces with seams, stepped as their definitions say.
#pragma once

#include "tests/engine/rig.hpp"

namespace halocell::test {

inline constexpr std::array kSurfaces{"torus,twist",    "twist,torus",   "torus,twist:1", "twist:-5,torus",
                                      "twist",          "sphere",        "dead,twist",    "twist,dead",
                                      "torus,shift:37", "shift:-2,torus"};

/// The cell that one within a side's length of the grid shows, unless it is beyond a dead edge.
std::optional<Point> shown_at(Point cell, const Point& size, const Boundaries& boundaries);

/// Collective. Holds a lopsided rule against the naive grid on each surface, with sizes and layouts drawn at random.
void expect_naive_surfaces(const Rig& rig, std::uint64_t seed);

}  // namespace halocell::test
