// What the host tells the division's kernels.
#pragma once

#include "workloads/divide/templates/arithmetic.hpp"

namespace halocell::kernel::division {

enum Method { kSerial, kTakahashi, kJebelean };

inline constexpr int kMaxLaneWords = 32;
/// On a GPU, where a place among a warp's rows must fit in an int.
inline constexpr int kMaxRowWords = 1 << 24;

/// A row is divided by `lanes` lanes. They go down it in segments, of which each lane holds `lane_words`.
struct Form {
  Method method;
  int lanes;
  int lane_words;
};

/// Arrays that follow each other are each cut into rows. A batch is one array, with a number in each row. A long number
/// is an array of its own, with a piece in each row.
template <class Word>
struct RowsTask {
  const Word* dividends;
  Word* quotients;
  i64 array_words;
  i64 row_words;
  i64 array_rows;
  i64 array_warps;
  i64 warps;
  int team_warps;
  Form form;
  bool has_pieces;
  /// For each row, where an array's lie `entries` apart: the remainder of all above it, and with it. Either may be
  /// null.
  const Word* incoming;
  Word* outgoing;
  i64 entries;
  /// One for each number, or else null.
  const Word* divisors;
  Divisor<Word> constant;
};

/// A level of the scan over pieces. Each number has `entries` remainders, of `entry_words` each. A warp takes 32.
template <class Word>
struct ScanTask {
  const Word* remainders;
  i64 entries;
  u64 entry_words;
  i64 number_warps;
  i64 warps;
  int team_warps;
  /// For each warp: the remainder of all above its entries, and with them. Either may be null.
  const Word* incoming;
  Word* outgoing;
  /// For each entry, the remainder of all above it. It may be null.
  Word* above;
  const Word* divisors;
  Word constant;
};

}  // namespace halocell::kernel::division
