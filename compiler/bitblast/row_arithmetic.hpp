// Whole numbers, one for each cell, in the bits of a RowProgram.
#pragma once

#include <vector>

#include "compiler/bitblast/row_program.hpp"

namespace halocell {

struct Count {
  Signals bits;
  /// It is never more than this.
  int most = 1;
  /// In a sum_modulo(), it counts 2^shift times.
  int shift = 0;

  Count at(const Offset& offset) const { return {halocell::at(bits, offset), most}; }
  Count previous() const { return {halocell::previous(bits), most, shift}; }
};

inline Count count_of(Signal bit) { return {{bit}, 1}; }

int bits_for(int most);

Count sum(const std::vector<Count>& terms);
/// Terms with the same sum() and no more bits than it has. Where it can, it leaves the last carries to that sum.
std::vector<Count> nearly_summed(const std::vector<Count>& terms);
/// The terms and the constant, which may be negative, added up modulo 2^width.
Signals sum_modulo(const std::vector<Count>& terms, int constant, int width);

/// The sum over `length` cells of a row, from each cell rightwards. It takes about log2(length) additions.
Count sum_along_row(const Count& count, int length);

Signal at_least(const Signals& number, int limit);
Signal equals(const Signals& number, int value);

}  // namespace halocell
