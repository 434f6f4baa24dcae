// A RowProgram that works on one cell alone, as a Circuit.
#pragma once

#include "compiler/bitblast/row_program.hpp"
#include "compiler/logic/circuit.hpp"

namespace halocell {

/// The program has only constants, gates and so many planes, which become the inputs.
Circuit circuit_of(const RowProgram& program, int inputs);

}  // namespace halocell
