// The steps of a streamed program that are loops and not gates. Each takes the cursor, a word's offset from it, its
// inputs and room for its results.
#pragma once

#include "kernels/common/templates/gate.hpp"

namespace halocell::kernel {

/// 32 bits of each lane, from bit `first` of `low` on into `high`.
template <class Word>
HALOCELL_INLINE Word funnel(Word low, Word high, int first) {
#ifdef __CUDACC_RTC__
  return __funnelshift_r(low, high, first);
#else
  return low >> first | high << 1 << (31 - first);
#endif
}

/// Walks a DecisionDiagram. The inputs are the planes of each of its cells. Every eighth cell of a word is gathered
/// into a byte, which takes two operations a plane for four cells.
template <int Inputs, int Planes, class Cursor, class Word>
HALOCELL_INLINE void look_up(const Cursor& at, int /*dx*/, int /*dy*/, int /*dz*/, Word* inputs, Word* results) {
  constexpr u32 kLowBits = 0x01010101;
  const auto rotated = [](u32 bits, int right) { return funnel(bits, bits, right & 31); };
  const u32* __restrict__ table = at.grid.table;
  for (int i = 0; i < kLanes<Word>; ++i) {
    u32 next[Planes] = {};
    for (int first = 0; first < 8; ++first) {
      u32 nodes[4] = {};
      HALOCELL_UNROLL
      for (int cell = 0; cell < Inputs; cell += Planes) {
        u32 states = 0;
        HALOCELL_UNROLL
        for (int p = 0; p < Planes; ++p) states |= rotated(lane(inputs[cell + p], i), first - p) & kLowBits << p;
        HALOCELL_UNROLL
        for (int k = 0; k < 4; ++k) nodes[k] = table[nodes[k] + (states >> 8 * k & 0xFF)];
      }
      const u32 states = (nodes[0] & 0xFF) | (nodes[1] & 0xFF) << 8 | (nodes[2] & 0xFF) << 16 | nodes[3] << 24;
      HALOCELL_UNROLL
      for (int p = 0; p < Planes; ++p) next[p] |= rotated(states & kLowBits << p, p - first);
    }
    HALOCELL_UNROLL
    for (int p = 0; p < Planes; ++p) lane(results[p], i) = next[p];
  }
}

/// The table has a height for each column of the neighbourhood. Adds up, over the columns, the cell just below that
/// height and 1 less the cell at that height above, where a cell counts if it is in state 1.
template <int Inputs, int Bits, class Cursor, class Word>
HALOCELL_INLINE void count_outline(const Cursor& at, int dx, int /*dy*/, int /*dz*/, Word* /*inputs*/, Word* count) {
  using Form = typename Cursor::Form;
  constexpr int kMajorityWithThirdNegated = 0xD4;
  constexpr int kEven = 0x69;
  const auto alive = [&](int word, int y) {
    Word cells = at.load(0, word, y, 0);
    HALOCELL_UNROLL
    for (int p = 1; p < Form::kPlanes; ++p) cells &= ~at.load(p, word, y, 0);
    return cells;
  };
  HALOCELL_UNROLL
  for (int bit = 0; bit < Bits; ++bit) count[bit] = Word{};
  for (int x = -Form::kReach; x <= Form::kReach; ++x) {
    const int height = static_cast<int>(at.grid.table[x + Form::kReach]);
    const int word = dx + (x >> 5);
    const Word entering = funnel(alive(word, height + 1), alive(word + 1, height + 1), x & 31);
    const Word leaving = funnel(alive(word, -height), alive(word + 1, -height), x & 31);
    Word carry = gate<kMajorityWithThirdNegated>(count[0], entering, leaving);
    count[0] = gate<kEven>(count[0], entering, leaving);
    HALOCELL_UNROLL
    for (int bit = 1; bit < Bits; ++bit) {
      const Word before = count[bit];
      count[bit] = before ^ carry;
      carry &= before;
    }
  }
}

}  // namespace halocell::kernel
