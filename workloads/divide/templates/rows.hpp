// A warp's rows, and the three ways to divide them. A segment of each row is copied into a tile, so that memory is read
// and written in order whichever words a lane wants, and its quotient takes its place there.
#pragma once

#include "workloads/divide/templates/tasks.hpp"
#include "workloads/divide/templates/warp.hpp"

namespace halocell::kernel::division {

/// Odd, so that lanes meet in no bank of shared memory.
constexpr int kTilePitch = HALOCELL_TILE_LANE_WORDS | 1;

/// Without `Divides`, it finds only the remainders.
template <class Word, bool Varying, bool Divides>
class Rows {
 public:
  HALOCELL_INLINE Rows(const RowsTask<Word>& task, i64 warp, Word* tile)
      : task_(task), tile_(tile), constant_(task.constant) {
    const i64 array = task.has_pieces ? warp / task.array_warps : 0;
    const i64 first_row = (warp - array * task.array_warps) * (kWarp >> rounds_);
    first_word_ = array * task.array_words + first_row * task.row_words;
    first_entry_ = array * task.entries + first_row;
    row_words_ = task.row_words;
    rows_ = static_cast<int>(least(kWarp >> rounds_, task.array_rows - first_row));
    words_ = static_cast<Offset>(least(i64{rows_} * row_words_, task.array_words - first_row * row_words_));
    each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
      const int row = lane >> rounds_;
      if constexpr (Varying) {
        const Word d = task.divisors[task.has_pieces ? array : first_row + (row < rows_ ? row : 0)];
        if (form_.method == kSerial && Divides) {
          static_cast<Modulus<Word>&>(own_[lane]) = Modulus<Word>::of(d);
        } else {
          own_[lane] = Divisor<Word>::of(d, form_.lanes, form_.method == kTakahashi ? 1 : form_.lane_words);
        }
      }
      const bool continues = task.incoming != nullptr && row < rows_;
      carry_[lane] = continues ? task.incoming[first_entry_ + row] << divisor(lane).zeros : 0;
    });
  }

  HALOCELL_INLINE void go_down() {
    const int segment = form_.lanes * form_.lane_words;
    HALOCELL_ROLLED
    for (Offset start = (row_words_ - 1) / segment * segment; start >= 0; start -= segment) {
      load(start);
      if (form_.method == kTakahashi) {
        reduce_cyclically();
      } else if (Divides && form_.method == kSerial) {
        divide_serially();
      } else {
        reduce_and_scan();
      }
      if (Divides) store(start);
    }
    if (task_.outgoing == nullptr) return;
    each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
      if (place_of(lane) == 0 && lane >> rounds_ < rows_)
        task_.outgoing[first_entry_ + (lane >> rounds_)] = carry_[lane] >> divisor(lane).zeros;
    });
  }

 private:
  HALOCELL_INLINE const Divisor<Word>& divisor(int lane) { return Varying ? own_[lane] : constant_; }
  HALOCELL_INLINE int place_of(int lane) const { return lane & (form_.lanes - 1); }
  HALOCELL_INLINE bool is_top(int lane) const { return place_of(lane) == form_.lanes - 1; }
  HALOCELL_INLINE Word* words_of(int lane) const { return tile_ + lane * kTilePitch; }

  /// Calls copy(a lane's words in the tile, their offset in the warp's, how many of them the row has, first, end).
  HALOCELL_INLINE void each_copy(Offset start, const auto& copy) const {
    const int words = form_.lane_words;
    // Cyclic reduction gives neighbouring words to neighbouring lanes, so its rows have no gaps.
    const auto in_tile = [&](int lane) HALOCELL_INLINE_LAMBDA {
      return words_of(lane) - (form_.method == kTakahashi ? place_of(lane) * (kTilePitch - words) : 0);
    };
    if ((form_.lanes == kWarp || row_words_ == form_.lanes * words) && start + kWarp * words <= words_) {
      // The tile is one stretch of memory, so a GPU needs no tests and has constant offsets.
      each_run<HALOCELL_TILE_LANE_WORDS>(words, [&](int lane, int first, int end) HALOCELL_INLINE_LAMBDA {
        copy(in_tile(lane), start + i64{lane * words + first} - first, words, first, end);
      });
      return;
    }
    each_run<HALOCELL_TILE_LANE_WORDS>(words, [&](int lane, int first, int end) HALOCELL_INLINE_LAMBDA {
      const Offset in_row = start + place_of(lane) * words;
      const Offset offset = (lane >> rounds_) * row_words_ + in_row;
      copy(in_tile(lane), offset, row_words_ - in_row < words_ - offset ? row_words_ - in_row : words_ - offset, first,
           end);
    });
  }

  /// Zeros stand for the words above a row's top.
  HALOCELL_INLINE void load(Offset start) {
    const Word* from = task_.dividends + first_word_;
    const int segment = form_.lanes * form_.lane_words;
    // The next segment, or the top one of the next warp.
    const Offset ahead = start > 0 ? -segment : words_ + (row_words_ - 1) / segment * segment;
    each_copy(start, [&](Word* to, i64 offset, Offset there, int first, int end) HALOCELL_INLINE_LAMBDA {
      load_run(to, from, offset, there, first, end);
      fetch_soon(from, offset + ahead, there < end ? there : end);
      if (Divides) fetch_soon(task_.quotients + first_word_, offset, there < end ? there : end);
    });
  }

  HALOCELL_INLINE void store(Offset start) const {
    Word* to = task_.quotients + first_word_;
    each_copy(start, [&](const Word* from, i64 offset, Offset there, int first, int end)
                         HALOCELL_INLINE_LAMBDA { store_run(to, from, offset, there, first, end); });
  }

  HALOCELL_INLINE void scan_rows(PerLane<Word>& remainder) {
    scan(remainder, form_.lanes, [&](int lane) HALOCELL_INLINE_LAMBDA { return &divisor(lane); });
  }

  /// After a scan, the remainder of all above a lane's words.
  HALOCELL_INLINE Word above(const PerLane<Word>& remainder, int lane) {
    const Word next = form_.lanes > 1 ? remainder.of(lane + 1) : 0;
    return is_top(lane) ? carry_[lane] : next;
  }

  HALOCELL_INLINE void carry_down(PerLane<Word>& remainder) {
    each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
      carry_[lane] = form_.lanes > 1 ? remainder.of(lane - place_of(lane)) : remainder[lane];
    });
  }

  HALOCELL_INLINE void divide_serially() {
    HALOCELL_EACH_WORD
    for (int i = form_.lane_words - 1; i >= 0; --i) {
      each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
        const Step<Word> step = divisor(lane).bring_down(carry_[lane], words_of(lane)[i]);
        words_of(lane)[i] = step.quotient;
        carry_[lane] = step.remainder;
      });
    }
  }

  /// Takahashi: a scan for every word that a lane has.
  HALOCELL_INLINE void reduce_cyclically() {
    HALOCELL_ROLLED
    for (int i = form_.lane_words - 1; i >= 0; --i) {
      const auto word = [&](int lane) HALOCELL_INLINE_LAMBDA -> Word& {
        return words_of(lane - place_of(lane))[i * form_.lanes + place_of(lane)];
      };
      PerLane<Word> remainder;
      each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
        remainder[lane] = divisor(lane).bring_down(is_top(lane) ? carry_[lane] : 0, word(lane)).remainder;
      });
      scan_rows(remainder);
      if constexpr (Divides) {
        each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
          word(lane) = divisor(lane).bring_down(above(remainder, lane), word(lane)).quotient;
        });
      }
      carry_down(remainder);
    }
  }

  /// Jebelean: one scan for all the words that a lane has.
  HALOCELL_INLINE void reduce_and_scan() {
    PerLane<Wide<Word>> sum;
    each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
      sum[lane] =
          joined<Word>(is_top(lane) ? carry_[lane] >> divisor(lane).zeros : 0, words_of(lane)[form_.lane_words - 1]);
    });
    HALOCELL_EACH_WORD
    for (int i = form_.lane_words - 2; i >= 0; --i)
      each_lane([&](int lane) HALOCELL_INLINE_LAMBDA { sum[lane] = divisor(lane).fold(sum[lane], words_of(lane)[i]); });
    PerLane<Word> remainder;
    each_lane([&](int lane) HALOCELL_INLINE_LAMBDA { remainder[lane] = divisor(lane).scaled_remainder(sum[lane]); });
    scan_rows(remainder);
    if constexpr (Divides) divide_exactly(remainder);
    carry_down(remainder);
  }

  /// A lane's words, with the remainder from above on top and less its own, are a multiple of d.
  HALOCELL_INLINE void divide_exactly(PerLane<Word>& remainder) {
    PerLane<Word> borrow;
    each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
      borrow[lane] = remainder[lane] >> divisor(lane).zeros >> divisor(lane).twos;
    });
    HALOCELL_EACH_WORD
    for (int i = 0; i < form_.lane_words - 1; ++i) {
      each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
        const Step<Word> step = divisor(lane).divide_exactly(borrow[lane], words_of(lane)[i], words_of(lane)[i + 1]);
        words_of(lane)[i] = step.quotient;
        borrow[lane] = step.remainder;
      });
    }
    each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
      Word& top = words_of(lane)[form_.lane_words - 1];
      top = divisor(lane).divide_exactly(borrow[lane], top, above(remainder, lane) >> divisor(lane).zeros).quotient;
    });
  }

  const RowsTask<Word>& task_;
  // A GPU's kernels are compiled for one form, and a CPU's for all.
#ifdef HALOCELL_METHOD
  static constexpr Form form_{static_cast<Method>(HALOCELL_METHOD), HALOCELL_LANES, HALOCELL_TILE_LANE_WORDS};
#else
  const Form form_ = task_.form;
#endif
  const int rounds_ = 63 - leading_zeros(form_.lanes);
  Word* const tile_;
  const Divisor<Word> constant_;
  i64 first_word_;
  i64 first_entry_;
  Offset row_words_;
  /// Of this warp, which may be an array's last.
  int rows_;
  Offset words_;
  PerLane<Divisor<Word>> own_;
  /// The scaled remainder of all that a lane's row has above the segment.
  PerLane<Word> carry_;
};

}  // namespace halocell::kernel::division
