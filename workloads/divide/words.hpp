// The words that long integers are made of.
#pragma once

#include "base/box.hpp"
#include "kernels/common/templates/portable.hpp"

namespace halocell::workloads::division {

/// In all the dividends together.
inline constexpr Index kMaxDividendWords = Index{1} << 36;

/// Calls `use` with a zero of the kernels' word.
auto with_word(int word_bytes, const auto& use) { return word_bytes == 4 ? use(kernel::u32{}) : use(kernel::u64{}); }

}  // namespace halocell::workloads::division
