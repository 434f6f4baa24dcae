// The families of rules that a string can spell out.
#pragma once

#include <string_view>

#include "compiler/ir/rule.hpp"

namespace halocell::rules {

/// Null for text in no family's form. Throws InputError for text in a family's form that it cannot take.
RulePointer parse_rule_string(std::string_view text);

}  // namespace halocell::rules
