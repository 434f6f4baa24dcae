#include "kernels/utility/interleaving.hpp"

#include <algorithm>

namespace halocell {
namespace {

using kernel::i64;
using kernel::u32;

/// With the shift known, the compiler unrolls a run and takes several at once.
template <int Shift, bool ToPlain>
void convert(const u32* __restrict__ from, u32* __restrict__ to, i64 words) {
  constexpr int kWords = 1 << Shift;
  constexpr int kBits = 32 >> Shift;
  for (i64 run = 0; run < words; run += kWords) {
    for (int j = 0; j < kWords; ++j) {
      u32 bits = 0;
      for (int i = 0; i < kWords; ++i) {
        bits |= ToPlain ? kernel::spread(from[run + i] >> j * kBits, Shift) << i
                        : kernel::squeeze(from[run + i] >> j, Shift) << i * kBits;
      }
      to[run + j] = bits;
    }
  }
}

}  // namespace

void copy_runs(const u32* from, int from_shift, u32* to, int to_shift, i64 words) {
  if (from_shift == to_shift) {
    std::copy_n(from, words, to);
  } else if (to_shift == 0) {
    (from_shift == 1 ? convert<1, true> : convert<2, true>)(from, to, words);
  } else {
    (to_shift == 1 ? convert<1, false> : convert<2, false>)(from, to, words);
  }
}

}  // namespace halocell
