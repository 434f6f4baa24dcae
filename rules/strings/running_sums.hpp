// Lowers Larger than Life. Each cell's count runs down the rows: a step adds the cells along the neighbourhood's lower
// outline and takes off those along its upper one.
#pragma once

#include "compiler/bitblast/row_program.hpp"
#include "rules/strings/larger_than_life.hpp"

namespace halocell {

RowProgram running_sums(const LargerThanLife& rule);

}  // namespace halocell
