// Von Neumann's rule of 29 states, and Nobili's and Hutton's variants of 32, with the states numbered as in Golly.
#pragma once

#include <string_view>

#include "compiler/ir/rule.hpp"

namespace halocell::rules {

/// Null for any name but JvN29, Nobili32 and Hutton32.
RulePointer von_neumann_rule(std::string_view name);

}  // namespace halocell::rules
