// Rule strings of Life and its relatives, as Golly and people write them.
#pragma once

#include <optional>
#include <string_view>

#include "rules/strings/life_like.hpp"

namespace halocell::rules {

/// Reads B3/S23, 23/3, B2-a/S12, 345/2/4, B2/S/C3, MAP strings and their variants, as docs/rules.md lists them. Gives
/// nothing for text of another form, and throws InputError for text of this form that is no rule.
std::optional<LifeLike> parse_life_like(std::string_view text);

}  // namespace halocell::rules
