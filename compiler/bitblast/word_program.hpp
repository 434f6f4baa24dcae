// A RowProgram written out for the few words that one thread computes in a step, as straight-line code.
#pragma once

#include <map>
#include <vector>

#include "compiler/bitblast/row_program.hpp"

namespace halocell {

/// Words side by side whose random numbers are drawn together.
struct DrawnRow {
  /// The first of their calls.
  std::size_t operation = 0;
  Offset first;
  int words = 0;
  /// The cells that matter in the first word and in the last.
  std::uint32_t first_bits = 0;
  std::uint32_t last_bits = 0;
};

/// Offsets count from the thread's first word, and x in words. A shift takes 32 bits out of its two operands, from bit
/// `value` of the first on. A thread shares nothing with its neighbours, and works out for itself what it needs of
/// theirs.
struct WordProgram {
  std::vector<Operation> operations;
  /// By row, then word, then plane.
  std::vector<int> outputs;
  std::vector<int> memories;
  int lead = 0;
  std::map<Routine, int> results;
  /// The words beside its own are in the neighbouring lanes: of a host's vector that holds whole rows of a torus, or
  /// of a GPU's warp.
  bool holds_rows = false;
  /// Unless it holds rows: the bits of each operation that an output depends on. The others may be anything.
  std::vector<std::uint32_t> needed_bits = {};

  int count(Operation::Kind kind) const;
  int calls(Routine routine) const;
  std::vector<DrawnRow> drawn_rows() const;
};

/// For `words` side by side in each of `rows`.
WordProgram write_out(const RowProgram& program, int words, int rows);

/// For a vector that holds `rows` whole. The program must not call Routine::kOutline, which loads its own words.
WordProgram write_out_whole_rows(const RowProgram& program, int rows);

}  // namespace halocell
