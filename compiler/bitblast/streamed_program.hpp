// A whole generation as one RowProgram, which is what the streamed kernel takes.
#pragma once

#include "compiler/bitblast/row_program.hpp"
#include "compiler/ir/formulas.hpp"
#include "compiler/logic/circuit.hpp"

namespace halocell {

/// From formulas with gathered sums and one phase, synchronous or on a checkerboard. Their masks are the results of
/// Routine::kChances. Throws ir::Obstacle.
RowProgram streamed_program(const ir::Formulas& formulas, int chances, int reach);

/// So many generations in one step, of a program in three dimensions that reaches one cell and calls no routine. It
/// loads each slice a step before it needs it, so the last step may skip its loads.
RowProgram fused_program(const RowProgram& program, int generations, bool has_dead_edge);

/// Of a program of planes, shifts and gates that reads 3 x 3 cells.
StencilCircuit stencil_of(const RowProgram& program);

}  // namespace halocell
