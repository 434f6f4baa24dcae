// Random bits for a word of cells at a time. In each generation a cell has one 32-bit random number, which is held
// against each of the rule's thresholds. The same seed must give the same cells in every release, so this is fixed:
// cell x is bit x % 32 of the grid's word (z * height + y) * ceil(width / 32) + x / 32, and binary digit 4 g + i of
// its number, from the highest, is in word i of Philox(word's index + 2^60 g, generation) under the random key's key.
#pragma once

#include "kernels/common/templates/gate.hpp"
#include "kernels/common/templates/philox.hpp"
#include "kernels/streamed/templates/stream_sweep.hpp"

namespace halocell::kernel {

/// Draws four digits under a counter, and holds them against the thresholds'. Gives the cells still undecided.
template <int Chances, class Word>
HALOCELL_INLINE Word draw_digits(Word low, Word high, u64 generation, const RoundKeys& keys,
                                 const RandomKey::Digits* digits, Word* below, Word* undecided) {
  constexpr int kSelect = 0xCA;
  constexpr int kFirstAndOthersEqual = 0x90;
  const QuadOf<Word> random = philox<Word>(
      {{low, high, Word{} | static_cast<u32>(generation), Word{} | static_cast<u32>(generation >> 32)}}, keys);
  Word unsettled{};
  HALOCELL_UNROLL
  for (int k = 0; k < Chances; ++k) {
    const RandomKey::Digits wanted = digits[k];
    HALOCELL_UNROLL
    for (int i = 0; i < 4; ++i) {
      // A cell undecided takes the threshold's digit, and keeps it once its own differs.
      below[k] = gate<kSelect>(undecided[k], Word{} | wanted.mask[i], below[k]);
      undecided[k] = gate<kFirstAndOthersEqual>(undecided[k], random.word[i], Word{} | wanted.mask[i]);
    }
    unsettled |= undecided[k];
  }
  return unsettled;
}

HALOCELL_INLINE const RandomKey::Digits* digits_of(const RandomKey& random) {
  return reinterpret_cast<const RandomKey::Digits*>(&random + 1);
}

template <int Chances>
HALOCELL_INLINE const RandomKey& key_of(const StreamGrid& grid, i64 replica) {
  constexpr i64 kReplicaBytes = sizeof(RandomKey) + sizeof(RandomKey::Digits) * RandomKey::kDigitGroups * Chances;
  return *reinterpret_cast<const RandomKey*>(reinterpret_cast<const char*>(grid.random) + replica * kReplicaBytes);
}

}  // namespace halocell::kernel
