// A strip on its way down a band, through which a step reads, draws and writes. Lanes are dealt out along the first
// band, then along the next, so that narrow grids fill them too. A lane at the end of a row then has a stranger for a
// neighbour, which spoils only cells outside the region. The outer two lanes are not stored.
#pragma once

#include "kernels/staged/templates/masks.hpp"

namespace halocell::kernel {

using Task = StagedTask<inline_masks(kMasks)>;

/// `Form` has a step's constants.
template <class Form>
class Strip {
 public:
  /// `first_lane` is the one that this thread's Word starts at.
  HALOCELL_INLINE Strip(const Task& task, const StagedSweep& sweep, i64 strip, int first_lane)
      : pass_(task.pass),
        inline_masks_(task.masks),
        sweep_(sweep),
        generation_(*sweep.generation),
        replica_(kHasReplicas ? sweep.corner_layer + static_cast<int>(strip / sweep.strips) : 0),
        keys_(kHasReplicas ? pass_.all_keys[replica_] : pass_.keys) {
    for (int i = 0; i < kLanes<Word>; ++i) {
      const i64 wanted = (kHasReplicas ? strip % sweep.strips : strip) * (kStripLanes - 2) + first_lane + i - 1;
      const bool is_kept = first_lane + i > 0 && first_lane + i < kStripLanes - 1 && wanted < sweep.places;
      place_lane(i, greatest(least(wanted, sweep.places - 1), 0), is_kept);
    }
#ifndef __CUDACC_RTC__
    is_together_ = !any(row_ ^ lane(row_, 0)) && !any(layer_ ^ lane(layer_, 0)) &&
                   origin_[kStripLanes - 1] - origin_[0] == 4 * (kStripLanes - 1);
#endif
  }

  HALOCELL_INLINE void move_on() {
    row_ += Form::kRows;
    if constexpr (kMasks > 0) home_row_ = around(home_row_, Form::kRows, pass_.rows, kWrapsRows);
#ifdef __CUDACC_RTC__
    origin_[0] += Form::kRows * sweep_.row_words;
#else
    walked_ += Form::kRows * sweep_.row_words;
#endif
  }

  /// Rows that the band's results do not depend on are 0.
  HALOCELL_INLINE void load(int plane, int layer, int row, Word (&words)[4]) const {
    Word is_there = is_among(row_ + row, first_row_ - kRowReach, rows_ + 2 * kRowReach);
    if constexpr (kAlongZ) is_there &= is_layer_within(layer, Form::kReach);
    const u32* from = sweep_.from + offset(plane, layer, row);
#ifdef __CUDACC_RTC__
    const uint4 group = is_there != 0 ? __ldg(reinterpret_cast<const uint4*>(from + origin_[0])) : uint4{};
    words[0] = group.x, words[1] = group.y, words[2] = group.z, words[3] = group.w;
#else
    RunGroup<Word, 4> groups;
    if (is_together_ && is_there[0] != 0) {
      __builtin_memcpy(&groups, from + origin_[0], sizeof groups);
    } else {
      gather(from, is_there, reinterpret_cast<u32*>(&groups));
    }
    groups.template deal<false>();
    HALOCELL_UNROLL
    for (int w = 0; w < 4; ++w) words[w] = groups.vectors[w];
#endif
  }

  /// Asks the cache for a row.
  HALOCELL_INLINE void expect(int plane, int layer, int row) const {
    const u32* from = sweep_.from + offset(plane, layer, row) + origin_[0];
#ifdef __CUDACC_RTC__
    if (is_among(row_ + row, first_row_, rows_) != 0 && (!kAlongZ || is_layer_within(layer, 0) != 0)) prefetch(from);
#else
    HALOCELL_UNROLL
    for (int line = 0; line <= kStripLanes / 4; ++line) {
      __builtin_prefetch(from + 16 * line);
      __builtin_prefetch(sweep_.to + (from - sweep_.from) + 16 * line, 1);
    }
#endif
  }

  HALOCELL_INLINE void store(int plane, int layer, int row, Word a, Word b, Word c, Word d) const {
    const Word is_stored = is_in_region(layer, row);
    u32* to = sweep_.to + offset(plane, layer, row);
#ifdef __CUDACC_RTC__
    if (is_stored != 0) *reinterpret_cast<uint4*>(to + origin_[0]) = {a, b, c, d};
#else
    RunGroup<Word, 4> groups{{a, b, c, d}};
    groups.template deal<true>();
    const u32* words = reinterpret_cast<const u32*>(&groups);
    if (is_together_ && is_stored[1] != 0) {
      __builtin_memcpy(to + origin_[1], words + 4, sizeof groups - 32);
    } else if (any(is_stored)) {
      scatter(words, is_stored, to);
    }
#endif
  }

  HALOCELL_INLINE Word column_inside(int word) const { return columns_[word]; }
  HALOCELL_INLINE Word row_inside(int layer, int row) const {
    Word inside = ~Word{};
    if constexpr (kDeadRows) inside = is_below(row_ + (sweep_.corner_row + row), every(pass_.rows));
    if constexpr (kDeadLayers) inside &= is_below(layer_ + (sweep_.corner_layer + layer), every(pass_.layers));
    return inside;
  }
  HALOCELL_INLINE Word uniform(int number) const { return every(pass_.uniforms[replica_ * kUniforms + number]); }
  HALOCELL_INLINE Word time_bit(int generation, int modulus, int bit) const {
    return every(0U - static_cast<u32>((generation_ + generation) % modulus >> bit & 1));
  }

  /// A ghost cell draws just what its owner does. Where the torus is no whole number of groups, its group is put
  /// together from pieces of the grid's own.
  template <class Way, int Count>
  HALOCELL_INLINE void draw(u32 tag, int first_mask, int generation, int layer, int row,
                            Word (&masks)[Count][4]) const {
    Word line = around(home_row_, row, pass_.rows, kWrapsRows);
    if constexpr (kAlongZ) line = line * (pass_.layers + 1) + around(home_layer_, layer, pass_.layers, !kDeadLayers);
    const auto last_group = static_cast<u32>(pass_.width / kGroupCells);
    const Product<Word> start(last_group + 1, line);
    const MaskTable* tables =
        (kHasReplicas || kIsScheduled || kMasks > kMaxInlineMasks ? pass_.masks + replica_ * kMasks : inline_masks_) +
        first_mask;
    const auto counter = [&](Word group) HALOCELL_INLINE_LAMBDA {
      return Counter{start.low + group, start.high - is_below(start.low + group, group) + tag,
                     generation_ + generation};
    };
    if constexpr (!kHasSeam) return draw_masks<Way>(counter(group_), keys_, tables, masks);
    Word group = group_;
    Word skipped = skipped_;
    Word done{};
    do {
      Word piece[Count][4];
      draw_masks<Way>(counter(group), keys_, tables, piece);
      const bool is_aligned = !any(skipped | done);
      HALOCELL_UNROLL
      for (int k = 0; k < Count; ++k) {
        HALOCELL_UNROLL
        for (int w = 0; w < 4 && !any(done); ++w) masks[k][w] = piece[k][w];
        if (!is_aligned) copy_cells(piece[k], skipped - done, done, masks[k]);
      }
      const Word is_last = ~is_below(group, every(last_group));
      done += chosen(is_last, every(pass_.width % kGroupCells), every(kGroupCells)) - skipped;
      group = (group + 1) & ~is_last;
      skipped = Word{};
    } while (any(is_below(done, every(kGroupCells))));
  }

  HALOCELL_INLINE void check(int fault, int word, int layer, int row, Word cells) const {
    cells &= is_in_region(layer, row);
    if (!any(cells)) return;
    for (int i = 0; i < kLanes<Word>; ++i) {
      report(pass_, sweep_, fault,
             {kGroupCells * (sweep_.corner_group + lane(column_, i)) + word,
              sweep_.corner_row + static_cast<int>(lane(row_, i)) + row,
              kAlongZ ? sweep_.corner_layer + static_cast<int>(lane(layer_, i)) + layer : replica_},
             lane(cells, i));
    }
  }

 private:
  static constexpr int kRowReach = kDimensions > 1 ? Form::kReach : 0;
  static constexpr bool kAlongZ = kDimensions == 3;
  static constexpr bool kWrapsRows = !kDeadRows;

  template <class Way, int Count>
  static HALOCELL_ROUTINE void draw_masks(const Counter& counter, const RoundKeys& keys, const MaskTable* tables,
                                          Word (&masks)[Count][4]) {
    Word drawn[Count][4];
    Way::draw(counter, keys, tables, drawn);
    HALOCELL_UNROLL
    for (int i = 0; i < 4 * Count; ++i) masks[i / 4][i % 4] = drawn[i / 4][i % 4];
  }

  /// `first` has x, the row and the layer. The fault's number goes as its line.
  static HALOCELL_RARE void report(const StagedPass& pass, const StagedSweep& sweep, int fault, Triple first,
                                   u32 cells) {
    cells &= bits_between(sweep.left, sweep.right, first.x, 2);
    if (cells == 0) return;
    const i64 x = wrapped(first.x + 4 * lowest_one(cells), pass.width);
    const i64 row = wrapped(first.y, pass.rows);
    const i64 layer = wrapped(first.z, pass.layers);
    report_fault(pass.slot, Fault::kFailed, {x, kAlongZ ? layer : row, kAlongZ ? row : layer}, *sweep.generation, fault,
                 "");
  }

  static HALOCELL_INLINE Word around(Word place, int by, int size, bool wraps) {
    if (!wraps || by == 0) return place + by;
    place += by;
    // Once, unless the torus is tiny.
    int left = by < 0 ? -by : by;
    HALOCELL_ROLLED
    do {
      const Word turn = ~is_below(place, every(size)) & size;
      place = by < 0 ? place + turn : place - turn;
    } while ((left -= size) > 0);
    return place;
  }

  HALOCELL_INLINE void place_lane(int i, i64 place, bool is_kept) {
    const i64 piece = place / sweep_.columns;
    const auto column = static_cast<int>(place - piece * sweep_.columns);
    const int band = static_cast<int>(kAlongZ ? piece / sweep_.layer_groups : piece);
    const int layer = kAlongZ ? static_cast<int>(piece % sweep_.layer_groups) * Form::kLayers : 0;
    const int top = band * sweep_.band_rows;
    const int row = top - Form::kLead * Form::kRows;
    const i64 x = kGroupCells * (sweep_.corner_group + column);
    origin_[i] = row * sweep_.row_words + 4 * i64{column} +
                 (kAlongZ        ? layer
                  : kHasReplicas ? replica_ - sweep_.corner_layer
                                 : 0) *
                     sweep_.layer_words;
    lane(column_, i) = column;
    lane(row_, i) = row;
    lane(layer_, i) = layer;
    lane(first_row_, i) = top > sweep_.first_row ? top : sweep_.first_row;
    lane(rows_, i) = least(i64{top} + sweep_.band_rows, sweep_.end_row) - lane(first_row_, i);
    lane(kept_rows_, i) = is_kept ? lane(rows_, i) : 0;
    HALOCELL_UNROLL
    for (int w = 0; w < 4; ++w) lane(columns_[w], i) = kDeadX ? bits_between(0, pass_.width, x + w, 2) : ~0U;
    if constexpr (kMasks > 0) {
      const i64 home = kDeadX ? x : wrapped(x, pass_.width);
      lane(group_, i) = home / kGroupCells;
      lane(skipped_, i) = home % kGroupCells;
      lane(home_row_, i) = kWrapsRows ? wrapped(sweep_.corner_row + row, pass_.rows) : sweep_.corner_row + row;
      lane(home_layer_, i) =
          !kDeadLayers ? wrapped(sweep_.corner_layer + layer, pass_.layers) : sweep_.corner_layer + layer;
    }
  }

  HALOCELL_INLINE i64 offset(int plane, int layer, int row) const {
    return plane * sweep_.plane_words + layer * sweep_.layer_words + row * sweep_.row_words + walked_;
  }
  HALOCELL_INLINE Word is_layer_within(int layer, int reach) const {
    return is_among(layer_ + layer, every(sweep_.first_layer - reach),
                    every(sweep_.end_layer - sweep_.first_layer + 2 * reach));
  }
  HALOCELL_INLINE Word is_in_region(int layer, int row) const {
    return is_among(row_ + row, first_row_, kept_rows_) & (kAlongZ ? is_layer_within(layer, 0) : ~Word{});
  }

#ifndef __CUDACC_RTC__
  HALOCELL_ROUTINE void gather(const u32* from, Word is_there, u32* words) const {
    for (int i = 0; i < kStripLanes; ++i) {
      const FourWords group = is_there[i] != 0 ? four_words(from + origin_[i]) : FourWords{};
      __builtin_memcpy(words + 4 * i, &group, sizeof group);
    }
  }
  HALOCELL_ROUTINE void scatter(const u32* words, Word is_stored, u32* to) const {
    for (int i = 0; i < kStripLanes; ++i) {
      if (is_stored[i] != 0) __builtin_memcpy(to + origin_[i], words + 4 * i, sizeof(FourWords));
    }
  }

  /// Its lanes lie side by side in memory.
  bool is_together_ = false;
#endif

  const StagedPass& pass_;
  const MaskTable* inline_masks_;
  const StagedSweep& sweep_;
  const u64 generation_;
  const int replica_;
  const RoundKeys& keys_;
  /// In words from the sweep's corner, with what a host has walked since the first step apart.
  i64 origin_[kLanes<Word>];
  i64 walked_ = 0;
  /// From the sweep's corner.
  Word column_;
  Word row_;
  Word layer_;
  /// The band's part of the region, and the same count if the lane is stored.
  Word first_row_;
  Word rows_;
  Word kept_rows_;
  Word columns_[4];
  /// On the grid itself, also for a ghost cell: the first cell's group, its place in that, its row and its layer.
  Word group_;
  Word skipped_;
  Word home_row_;
  Word home_layer_;
};

/// Before its first result, where no draw is remembered for a later step.
template <class Form>
struct LeadingStrip : Strip<Form> {
  using Strip<Form>::Strip;

  template <class Way, int Count>
  HALOCELL_INLINE void draw(u32, int, int, int, int, Word (&masks)[Count][4]) const {
    HALOCELL_UNROLL
    for (int i = 0; i < 4 * Count; ++i) masks[i / 4][i % 4] = Word{};
  }
  HALOCELL_INLINE void store(int, int, int, Word, Word, Word, Word) const {}
};

template <class Form>
HALOCELL_INLINE void walk(const Task& task, const StagedSweep& sweep, i64 strip, int first_lane) {
  LeadingStrip<Form> at(task, sweep, strip, first_lane);
  Word memory[Form::kMemories + 1] = {};
  if constexpr (Form::kLeadsUndrawn) {
    HALOCELL_ROLLED
    for (int steps = Form::kLead; steps > 0; --steps, at.move_on()) Form::step(at, memory);
  }
  HALOCELL_ROLLED
  for (int steps = (Form::kLeadsUndrawn ? 0 : Form::kLead) + sweep.band_rows / Form::kRows; steps > 0;
       --steps, at.move_on())
    Form::step(static_cast<const Strip<Form>&>(at), memory);
}

/// `Odd` is the form for a pass that starts in an odd generation.
template <class Even, class Odd>
HALOCELL_INLINE void advance(const Task& task, const StagedSweep& sweep, i64 strip, int first_lane) {
  if (strip >= sweep.strips * sweep.replicas) return;
  if (strip == 0 && first_lane == 0) *sweep.next_generation = *sweep.generation + Even::kGenerations;
  if (kAlternates && *sweep.generation % 2 != 0) return walk<Odd>(task, sweep, strip, first_lane);
  walk<Even>(task, sweep, strip, first_lane);
}

}  // namespace halocell::kernel
