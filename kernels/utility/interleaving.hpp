// Long stretches of a row, between plain words and interleaved runs, on a host.
#pragma once

#include "kernels/common/templates/view.hpp"

namespace halocell {

/// Copies `words`, which are whole runs on both sides. If the shifts differ, one is 0.
void copy_runs(const kernel::u32* from, int from_shift, kernel::u32* to, int to_shift, kernel::i64 words);

}  // namespace halocell
