// Finds states in which nothing happens, whatever is drawn, wherever and whenever.
#pragma once

#include "compiler/ir/formulas.hpp"

namespace halocell::ir {

/// Values of a cell's first value, such that a cell keeps all of its own and makes no fault if it and all that it reads
/// have one of them. They are few, and 0 is tried first. `masks` has each kMask's probability, where that is fixed.
std::vector<Int> calm_values(const Formulas& formulas, const Range& range, std::size_t most,
                             std::span<const std::optional<double>> masks = {});

/// After how many generations the rule is the same again: 1, 2, or nothing if it draws or reads more of the generation.
std::optional<int> period_in_time(const Formulas& formulas);

}  // namespace halocell::ir
