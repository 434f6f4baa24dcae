// The three ways to divide the words that a warp holds in its tile. The quotient takes their place there.
#pragma once

#include "workloads/divide/templates/copy.hpp"

namespace halocell::kernel::division {

inline constexpr bool kVarying = HALOCELL_VARYING;

/// Two places in memory that are wanted soon, and the words from one row's start to the next's there. A CPU fetches
/// them a little at a time as it works.
struct Coming {
  const Word* dividends;
  const Word* quotients;
  int stride;
};

/// Each group of `lanes` has a row of its own. `divisor(lane)` gives a lane's. All remainders here are scaled.
template <class Divisors>
class Tile {
 public:
  HALOCELL_INLINE Tile(Word* words, const Form& given, const Divisors& divisors)
      : form(compiled(given)), divisor(divisors), words_(words) {}

  const Form form;
  const Divisors divisor;
  Coming coming{};

  HALOCELL_INLINE int place_of(int lane) const { return lane & (form.lanes - 1); }
  HALOCELL_INLINE int row_of(int lane) const { return lane >> (63 - leading_zeros(form.lanes)); }

  /// Each lane goes down from the remainder above its words to that with them.
  HALOCELL_INLINE void divide_serially(PerLane<Word>& carry) const {
    const auto fetch = [&](int lane) HALOCELL_INLINE_LAMBDA {
      fetch_for(lane, coming.dividends), fetch_for(lane, coming.quotients);
    };
    const auto bring_down = [&](int lane, Word* word, Word& remainder) HALOCELL_INLINE_LAMBDA {
      const Step<Word> step = divisor(lane).bring_down(remainder, *word);
      *word = step.quotient;
      remainder = step.remainder;
    };
    each_word<kTilePitch, -1>(words_ + form.lane_words - 1, form.lane_words, carry, fetch, bring_down);
  }

  /// Takahashi: a scan for every word that a lane has. `carry` goes from the remainder above a row's words to that with
  /// them.
  template <bool Divides>
  HALOCELL_INLINE void reduce_cyclically(PerLane<Word>& carry) const {
    HALOCELL_ROLLED
    for (int i = form.lane_words - 1; i >= 0; --i) {
      const auto word = [&](int lane) HALOCELL_INLINE_LAMBDA -> Word& {
        return words_of(lane - place_of(lane))[i * form.lanes + place_of(lane)];
      };
      PerLane<Word> remainder;
      each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
        remainder[lane] = divisor(lane).bring_down(is_top(lane) ? carry[lane] : 0, word(lane)).remainder;
      });
      scan(remainder);
      if constexpr (Divides) {
        each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
          word(lane) = divisor(lane).bring_down(above(remainder, carry, lane), word(lane)).quotient;
        });
      }
      carry_down(remainder, carry);
    }
  }

  /// Jebelean's first half, with one scan for all the words that a lane has. It gives each lane the remainder of its
  /// own words, those above them and the carry.
  HALOCELL_INLINE void reduce(PerLane<Word>& carry, PerLane<Word>& remainder) const {
    PerLane<Wide<Word>> sums;
    each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
      sums[lane] = {is_top(lane) ? carry[lane] >> divisor(lane).zeros : 0, words_of(lane)[form.lane_words - 1]};
    });
    const auto fetch = [&](int lane) HALOCELL_INLINE_LAMBDA { fetch_for(lane, coming.dividends); };
    const auto fold = [&](int lane, const Word* word, Wide<Word>& folded)
                          HALOCELL_INLINE_LAMBDA { folded = divisor(lane).fold(folded, *word); };
    each_word<kTilePitch, -1>(words_ + form.lane_words - 2, form.lane_words - 1, sums, fetch, fold);
    each_lane([&](int lane) HALOCELL_INLINE_LAMBDA { remainder[lane] = divisor(lane).scaled_remainder(sums[lane]); });
    scan(remainder);
  }

  /// The second half. A lane's words, with the remainder from above on top and less its own, are a multiple of d.
  HALOCELL_INLINE void divide_exactly(PerLane<Word>& carry, PerLane<Word>& remainder) const {
    PerLane<Word> borrows;
    each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
      borrows[lane] = remainder[lane] >> divisor(lane).zeros >> divisor(lane).twos;
    });
    const auto fetch = [&](int lane) HALOCELL_INLINE_LAMBDA { fetch_for(lane, coming.quotients); };
    const auto go_up = [&](int lane, Word* word, Word& borrow) HALOCELL_INLINE_LAMBDA {
      const Step<Word> step = divisor(lane).divide_exactly(borrow, word[0], word[1]);
      *word = step.quotient;
      borrow = step.remainder;
    };
    each_word<kTilePitch, 1>(words_, form.lane_words - 1, borrows, fetch, go_up);
    each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
      Word& top = words_of(lane)[form.lane_words - 1];
      const Word higher = above(remainder, carry, lane) >> divisor(lane).zeros;
      top = divisor(lane).divide_exactly(borrows[lane], top, higher).quotient;
    });
  }

  /// After a scan, the remainder of all above a lane's words.
  HALOCELL_INLINE Word above(const PerLane<Word>& remainder, PerLane<Word>& carry, int lane) const {
    const Word next = form.lanes > 1 ? remainder.of(lane + 1) : 0;
    return is_top(lane) ? carry[lane] : next;
  }

  /// After a scan, gives all of a row's lanes the remainder of its lowest.
  HALOCELL_INLINE void carry_down(PerLane<Word>& remainder, PerLane<Word>& carry) const {
    each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
      carry[lane] = form.lanes > 1 ? remainder.of(lane - place_of(lane)) : remainder[lane];
    });
  }

 private:
  HALOCELL_INLINE bool is_top(int lane) const { return place_of(lane) == form.lanes - 1; }
  HALOCELL_INLINE Word* words_of(int lane) const { return words_ + lane * kTilePitch; }

  HALOCELL_INLINE void fetch_for(int lane, const Word* words) const {
    fetch_soon(words, row_of(lane) * coming.stride + place_of(lane) * form.lane_words, form.lane_words);
  }

  /// A lane starts with the remainder of its own words, and ends with that of its own and its row's above them.
  HALOCELL_INLINE void scan(PerLane<Word>& remainder) const {
    HALOCELL_EACH_ROUND
    for (int round = 0; round < kMaxRounds; ++round) {
      if (form.lanes <= 1 << round) break;
      each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
        const Word higher = remainder.of(lane + (1 << round));
        const Divisor<Word>& d = divisor(lane);
        if (place_of(lane) + (1 << round) < form.lanes)
          remainder[lane] = d.multiply_add(higher, d.weights[round], remainder[lane]);
      });
    }
  }

  Word* const words_;
};

/// For a tile whose lanes all have one divisor.
struct OneDivisor {
  HALOCELL_INLINE const Divisor<Word>& operator()(int) const { return d; }
  Divisor<Word> d;
};

}  // namespace halocell::kernel::division
