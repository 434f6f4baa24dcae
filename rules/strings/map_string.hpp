// The digits of a MAP rule: a bit for each pattern of the centre and its neighbours, in base 64.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "rules/strings/moore_table.hpp"

namespace halocell::rules {

/// The neighbourhood that takes this many digits, padding left out.
std::optional<Neighbours> map_neighbours(std::size_t digits);

/// Nothing if one of the digits is none of base 64. There must be as many as `neighbours` takes.
std::optional<MooreTable> read_map(std::string_view digits, Neighbours neighbours);
std::string write_map(const MooreTable& table, Neighbours neighbours);

}  // namespace halocell::rules
