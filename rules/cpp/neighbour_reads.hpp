// How much of its neighbours a C++ rule reads, as far as its text tells.
#pragma once

#include <span>

#include "compiler/ir/field.hpp"
#include "rules/cpp/tokens.hpp"

namespace halocell::rules {

/// A guess at how often at() reads each value of a cell from elsewhere: 1 where values only move, and 8 for a sum over
/// all neighbours. Each loop, lambda and macro is taken to run once for each value.
double reads_of_a_value(std::span<const CppToken> phases, std::span<const CppToken> macros, const Fields& fields);

}  // namespace halocell::rules
