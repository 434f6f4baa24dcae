// From a finite rule's formulas to the form that the quickest kernel for it takes.
#pragma once

#include "compiler/ir/lowering.hpp"

namespace halocell {

/// `radii` has one for each phase, and `reach` is the whole rule's. Throws ir::Obstacle.
Lowering compile_formulas(ir::Formulas formulas, std::span<const int> radii, int reach);

/// For a FormulaRule with so many chances. Throws ir::Obstacle.
Lowering compile_states(ir::Formulas formulas, int chances, int reach);

}  // namespace halocell
