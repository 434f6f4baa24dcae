// The heart of the bit-sliced templates: one generation of one word, streamed down the rows.
#pragma once

#include "kernels/common/templates/gate.hpp"

namespace halocell::kernel {

/// `Rule` is a StencilCircuit as generated code. The window remembers what the last two rows carried.
template <class Rule, class Word>
struct Window {
  Word carried[2 * Rule::kCarried];

  /// Takes west, centre and east of each of a cell's signals in row y, and gives row y - 1 of the next generation.
  HALOCELL_INLINE void push(const Word (&taps)[3 * Rule::kSignals], Word (&next)[Rule::kPlanes]) {
    Word rows[3 * Rule::kCarried];
    HALOCELL_UNROLL
    for (int i = 0; i < 2 * Rule::kCarried; ++i) rows[i] = carried[i];
    Rule::row(taps, rows + 2 * Rule::kCarried);
    Rule::column(rows, next);
    HALOCELL_UNROLL
    for (int i = 0; i < 2 * Rule::kCarried; ++i) carried[i] = rows[i + Rule::kCarried];
  }

  /// The same for one row, or for two if the rule has a column stage for that.
  template <int Rows>
  HALOCELL_INLINE void push(const Word (&taps)[Rows][3 * Rule::kSignals], Word (&next)[Rows * Rule::kPlanes]) {
    if constexpr (Rows == 1) {
      push(taps[0], next);
    } else {
      Word rows[4 * Rule::kCarried];
      HALOCELL_UNROLL
      for (int i = 0; i < 2 * Rule::kCarried; ++i) rows[i] = carried[i];
      Rule::row(taps[0], rows + 2 * Rule::kCarried);
      Rule::row(taps[1], rows + 3 * Rule::kCarried);
      Rule::two_rows(rows, next);
      HALOCELL_UNROLL
      for (int i = 0; i < 2 * Rule::kCarried; ++i) carried[i] = rows[i + 2 * Rule::kCarried];
    }
  }
};

}  // namespace halocell::kernel
