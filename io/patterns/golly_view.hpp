// A run as Golly sees it, for the writers of its formats.
#pragma once

#include <filesystem>

#include "plan/problem.hpp"
#include "plan/tile.hpp"

namespace halocell::io {

/// Where the grid's first cell lies, in Golly's coordinates.
Point golly_corner(const Problem& problem);

/// The text of a table that came out of a pattern or a checkpoint, and so has no file to be found in. Empty for any
/// other rule.
std::string rule_to_embed(const Problem& problem);

/// For a rule in C++, those of its only field.
int golly_states(const Problem& problem);

/// The cells of `source`, which must outlive the result, inverted where Golly hides a background. Throws InputError,
/// which names `path`, for a background that it cannot hide.
TileSource as_golly_shows(const std::filesystem::path& path, const Problem& problem, Index generation,
                          const TileSource& source);

}  // namespace halocell::io
