// The kernel for a batch. A warp takes as many numbers as it has groups of lanes, and goes down them a tile at a time.
#include "workloads/divide/templates/tile.hpp"

namespace halocell::kernel::division {

struct OwnDivisors {
  HALOCELL_INLINE const Divisor<Word>& operator()(int lane) const { return all[lane]; }
  PerLane<Divisor<Word>>& all;
};

template <class Divisors>
HALOCELL_INLINE void divide_tile(const Tile<Divisors>& tile, PerLane<Word>& carry) {
  if (tile.form.method == kSerial) return tile.divide_serially(carry);
  if (tile.form.method == kTakahashi) return tile.template reduce_cyclically<true>(carry);
  PerLane<Word> remainder;
  tile.reduce(carry, remainder);
  tile.divide_exactly(carry, remainder);
  tile.carry_down(remainder, carry);
}

/// So many numbers, from the `first`.
template <class Divisors>
HALOCELL_INLINE void go_down(const RowsTask<Word>& task, i64 first, int rows, Word* words, const Divisors& divisors) {
  Tile<Divisors> tile(words, task.form, divisors);
  const int segment = tile.form.lanes * tile.form.lane_words;
  const int top = (task.words - 1) / segment * segment;
  PerLane<Word> carry;
  each_lane([&](int lane) HALOCELL_INLINE_LAMBDA { carry[lane] = 0; });
  HALOCELL_ROLLED
  for (int start = top; start >= 0; start -= segment) {
    const i64 offset = first * task.words + start;
    const Extent extent{rows, task.words, task.words - start};
    load(words, tile.form, task.dividends + offset, extent);
    // The next segment, or the top one of the next warp.
    const int ahead = start > 0 ? -segment : rows * task.words + top;
    tile.coming = {task.dividends + (offset + ahead), task.quotients + offset, task.words};
    divide_tile(tile, carry);
    store(words, tile.form, task.quotients + offset, extent);
  }
  each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
    if (tile.place_of(lane) == 0 && tile.row_of(lane) < rows)
      task.remainders[first + tile.row_of(lane)] = carry[lane] >> divisors(lane).zeros;
  });
}

HALOCELL_INLINE void divide_numbers(const RowsTask<Word>& task, i64 warp, Word* words) {
  const Form form = compiled(task.form);
  const int rounds = 63 - leading_zeros(form.lanes);
  const i64 first = warp * (kWarp >> rounds);
  const auto rows = static_cast<int>(least(kWarp >> rounds, task.count - first));
  if constexpr (kVarying) {
    PerLane<Divisor<Word>> own;
    each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
      const Word d = task.divisors[first + (lane >> rounds < rows ? lane >> rounds : 0)];
      if (form.method == kSerial) {
        static_cast<Modulus<Word>&>(own[lane]) = Modulus<Word>::of(d);
      } else {
        own[lane] = Divisor<Word>::of(d, form.lanes, form.spacing());
      }
    });
    go_down(task, first, rows, words, OwnDivisors{own});
  } else {
    go_down(task, first, rows, words, OneDivisor{task.constant});
  }
}

HALOCELL_TEAM_ENTRY(divide_rows, RowsTask<Word>) {
  HALOCELL_TEAM_MEMORY Word tiles[kWarpsAtOnce][kTileWords];
  each_warp(task.team_warps, [&](int place) HALOCELL_INLINE_LAMBDA {
    const i64 warp = team * task.team_warps + place;
    if (warp < task.warps) divide_numbers(task, warp, tiles[place % kWarpsAtOnce]);
  });
}

}  // namespace halocell::kernel::division
