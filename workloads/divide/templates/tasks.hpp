// What the host tells the division's kernels.
#pragma once

#include "workloads/divide/templates/arithmetic.hpp"

namespace halocell::kernel::division {

enum Method { kSerial, kTakahashi, kJebelean };

/// A lane holds no more at a time.
inline constexpr int kMaxLaneBytes = 256;
/// A GPU's block has so many warps. A piece of a long number has a tile for each.
inline constexpr int kTeamWarps = 4;

/// A row of words is divided by `lanes` lanes, of which each holds `lane_words` at a time.
struct Form {
  Method method;
  int lanes;
  int lane_words;

  /// In words, between the lanes of a scan.
  HALOCELL_INLINE int spacing() const { return method == kTakahashi ? 1 : lane_words; }
};

template <class Word>
struct RowsTask {
  const Word* dividends;
  Word* quotients;
  Word* remainders;
  i64 count;
  int words;
  Form form;
  i64 warps;
  int team_warps;
  /// A kernel is compiled for one of these two.
  const Word* divisors;
  Divisor<Word> constant;
};

/// A divisor, with the powers of B that join the remainders of a long number's parts.
template <class Word>
struct Weights {
  Divisor<Word> d;
  // NOLINTBEGIN(modernize-avoid-c-arrays): a kernel has no standard library.
  /// For the words of a tile from that lane up, and for so many pieces.
  Word lanes[kWarp];
  Word pieces[kWarp + 1];
  // NOLINTEND(modernize-avoid-c-arrays)
};

/// What a piece tells those below it: the scaled remainders of its own words, and of them with all above. Each is 0
/// until it is known, and then 1 too large, which makes it its own flag.
template <class Word>
struct Link {
  Word own;
  Word total;
};

template <class Word>
struct PiecesTask {
  const Word* dividends;
  Word* quotients;
  Word* remainders;
  /// Of each number.
  i64 words;
  u32 pieces;
  Form form;
  /// The pieces that have been taken, and a link for each. Both start as zeros.
  u32* taken;
  Link<Word>* links;
  /// The remainder of what other devices have above the only number.
  Word incoming;
  /// For each number, or for the constant alone.
  Weights<Word>* weights;
  i64 weighed;
  const Word* divisors;
  Divisor<Word> constant;
};

}  // namespace halocell::kernel::division
