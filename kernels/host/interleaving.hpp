// Long stretches of a row, between plain words and interleaved runs, on a host.
#pragma once

#include "kernels/skeletons/view.hpp"

namespace halocell {

/// Copies `words`, which are whole runs on both sides. If the shifts differ, one is 0.
void copy_runs(const skeleton::u32* from, int from_shift, skeleton::u32* to, int to_shift, skeleton::i64 words);

}  // namespace halocell
