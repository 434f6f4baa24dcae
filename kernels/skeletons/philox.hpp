// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011): random bits as a function of a key and a counter.
#pragma once

#include "kernels/skeletons/portable.hpp"

namespace halocell::skeleton {

struct Quad {
  u32 word[4];
};

HALOCELL_INLINE Quad philox(Quad counter, u64 key) {
  u32 key0 = static_cast<u32>(key);
  u32 key1 = static_cast<u32>(key >> 32);
  HALOCELL_UNROLL
  for (int round = 0; round < 10; ++round, key0 += 0x9E3779B9, key1 += 0xBB67AE85) {
    const u64 first = u64{0xD2511F53} * counter.word[0];
    const u64 second = u64{0xCD9E8D57} * counter.word[2];
    counter = {{static_cast<u32>(second >> 32) ^ counter.word[1] ^ key0, static_cast<u32>(second),
                static_cast<u32>(first >> 32) ^ counter.word[3] ^ key1, static_cast<u32>(first)}};
  }
  return counter;
}

}  // namespace halocell::skeleton
