// The families of rules that a string can spell out.
#pragma once

#include <string_view>

#include "compiler/ir/rule.hpp"

namespace halocell::rules {

/// Null for text in no family's form. Throws InputError for text in a family's form that it cannot take.
RulePointer parse_rule_string(std::string_view text);

/// Whether a pattern of this rule is another one if it is moved by a cell, as on triangles and in Margolus's blocks.
bool tells_odd_cells_apart(const Rule& rule);

}  // namespace halocell::rules
