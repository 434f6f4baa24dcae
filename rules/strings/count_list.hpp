// The lists of a B/S rule string: counts of live neighbours, each narrowed or not by Hensel's letters, as in 2-a34q.
#pragma once

#include <string>
#include <string_view>

#include "rules/strings/moore_table.hpp"

namespace halocell::rules {

inline constexpr std::string_view kHenselLetters = "aceijknqrtwyz";

/// The patterns that a list in lower case takes in, whatever their centre. It must start with a digit, or be empty.
/// Throws InputError, which quotes `rule`.
MooreTable read_count_list(std::string_view list, Neighbours neighbours, std::string_view rule);

/// The shortest list for the patterns of `table` with this centre. They must be those of some list.
std::string write_count_list(const MooreTable& table, bool centre, Neighbours neighbours);

}  // namespace halocell::rules
