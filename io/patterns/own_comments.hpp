// The comments in which RLE and macrocell files keep what Golly has no way to say.
#pragma once

#include "io/pattern.hpp"

namespace halocell::io {

/// Starts each line of a rule's table in a macrocell file, which has no other place for one.
inline constexpr std::string_view kTableComment = "#| ";

/// A line for a grid that Golly's suffixes cannot give: its size, then its boundaries.
std::string grid_comment(const Problem& problem, int axes);

/// Whether a run under this rule needs more than its name to go on.
bool needs_provenance(const Rule& rule);
std::string provenance_line(const Provenance& provenance);

/// Takes in either of those lines, and passes over any other. Throws InputError.
void read_own_comment(const std::string& line, PatternHeader& header);

}  // namespace halocell::io
