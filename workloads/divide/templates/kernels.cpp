// The division's kernels. Macros give the word, and whether divisors vary.
#include "workloads/divide/templates/rows.hpp"

using namespace halocell::kernel;
using namespace halocell::kernel::division;
using Word = HALOCELL_WORD;

template <bool Divides>
HALOCELL_INLINE void work_on_rows(const RowsTask<Word>& task, i64 team) {
  HALOCELL_TEAM_MEMORY Word tiles[kWarpsAtOnce][kWarp * kTilePitch];
  each_warp(team, task.team_warps, task.warps, [&](i64 warp, int place) HALOCELL_INLINE_LAMBDA {
    Rows<Word, HALOCELL_VARYING, Divides>(task, warp, tiles[place]).go_down();
  });
}

HALOCELL_TEAM_ENTRY(divide_rows, RowsTask<Word>) { work_on_rows<true>(task, team); }

HALOCELL_TEAM_ENTRY(reduce_rows, RowsTask<Word>) { work_on_rows<false>(task, team); }

HALOCELL_TEAM_ENTRY(scan_pieces, ScanTask<Word>) {
  each_warp(team, task.team_warps, task.warps, [&](i64 warp, int) HALOCELL_INLINE_LAMBDA {
    const i64 number = warp / task.number_warps;
    const i64 skipped = (warp - number * task.number_warps) * kWarp;
    const i64 first = number * task.entries + skipped;
    const i64 there = task.entries - skipped;
    const auto d = Divisor<Word>::of(HALOCELL_VARYING ? task.divisors[number] : task.constant, kWarp, task.entry_words);
    const Word carry = task.incoming != nullptr ? task.incoming[warp] << d.zeros : 0;
    PerLane<Word> remainder;
    each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
      remainder[lane] = lane < there ? task.remainders[first + lane] << d.zeros : 0;
      if (lane == kWarp - 1) remainder[lane] = d.multiply_add(carry, d.weights[0], remainder[lane]);
    });
    scan(remainder, kWarp, [&](int) HALOCELL_INLINE_LAMBDA { return &d; });
    each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
      const Word next = remainder.of(lane + 1);
      if (task.above != nullptr && lane < there)
        task.above[first + lane] = (lane == kWarp - 1 ? carry : next) >> d.zeros;
      if (task.outgoing != nullptr && lane == 0) task.outgoing[warp] = remainder[lane] >> d.zeros;
    });
  });
}
