// The bit-sliced template for CPUs. A tile is a few vectors wide. It moves down its band a chunk of rows at
// a time, and takes each chunk through all the generations of the pass while it is in the first-level cache.
// A chunk holds all of a cell's signals, planes first, so that each is computed once for the three words that read it.
//
// A lane holds a run. A chunk's row has the last words of all its runs first, then the words before those, and so on
// to the first words, and then a spare vector. So the cells to a word's west and east are mostly other whole vectors,
// and the only words that lie outside the row are the one before it and the one after its last run.
#pragma once

#include "kernels/bit_sliced/templates/sweep.hpp"
#include "kernels/bit_sliced/templates/window.hpp"
#include "kernels/common/templates/interleaving.hpp"

namespace halocell::kernel {

/// `Vector` is a compiler vector of 32-bit words. `Unread` has a bit for each of a Window's first words that no later
/// row depends on.
template <class Rule, class Vector, int Interleave, int ChunkRows, u32 Unread>
class HostTile {
 public:
  static u64 scratch_bytes(i64 words, int generations) {
    const i64 vectors = (words + kGroupWords - 1) / kGroupWords * Interleave;
    return sizeof(Vector) * (2 * chunk_vectors(vectors + 1) + vectors) + sizeof(State) * generations * vectors;
  }

  explicit HostTile(const TileArguments& tile) : tile_(tile), sweep_(*tile.sweep) {
    // A tile spoils its outer run on each side, which its neighbour computes too. Whole groups are shared out evenly.
    constexpr i64 kOverlap = 2 * i64{Interleave};
    const i64 all_groups = (sweep_.words + kOverlap * (sweep_.columns - 1) + kGroupWords - 1) / kGroupWords;
    const auto groups_before = [&](i64 column) {
      return all_groups / sweep_.columns * column + greatest(column + all_groups % sweep_.columns - sweep_.columns, 0);
    };
    groups_ = groups_before(tile.column + 1) - groups_before(tile.column);
    pitch_ = Interleave * groups_ + 1;
    first_word_ = groups_before(tile.column) * kGroupWords - kOverlap * tile.column;
    words_ = least(groups_ * kGroupWords, sweep_.words - first_word_);
    corner_ = tile.layer * sweep_.slice_words + first_word_;
    top_ = tile.band * sweep_.band_rows;
    bottom_ = least(top_ + sweep_.band_rows, sweep_.rows);

    auto* scratch = static_cast<Vector*>(tile.scratch);
    chunks_[0] = scratch + 1;
    chunks_[1] = chunks_[0] + chunk_vectors(pitch_);
    masks_ = scratch + 2 * chunk_vectors(pitch_);
    states_ = reinterpret_cast<State*>(masks_ + Interleave * groups_);
    for (i64 run = 0; run < groups_ * kLanes; ++run) {
      for (int w = 0; w < Interleave; ++w) {
        masks_[place(run / kLanes, w)][run % kLanes] = bits_between(
            sweep_.live.left, sweep_.live.right, 32 * (first_word_ + run * Interleave) + w, Interleave / 2);
      }
    }
  }

  void run() {
    const int depth = tile_.generations;
    for (i64 y = top_ - depth; y < bottom_ + depth; y += ChunkRows) {
      const int rows = static_cast<int>(least(ChunkRows, bottom_ + depth - y));
      load(y, rows);
      for (int g = 0; g < depth; ++g) {
        prefetch(y, g);
        advance(y - g, rows, g);
      }
      store(y - depth, rows);
      if (tile_.heartbeat != nullptr) tile_.heartbeat(tile_.context);
    }
  }

 private:
  /// The other words of a window, from one chunk to the next.
  struct State {
    Vector words[2 * Rule::kCarried - __builtin_popcount(Unread)];
  };
  static constexpr bool is_read(int word) { return word >= 32 || (Unread >> word & 1) == 0; }

  using Group = RunGroup<Vector, Interleave>;
  typedef Vector Unaligned __attribute__((aligned(4)));
  static constexpr int kPlanes = Rule::kPlanes;
  static constexpr int kSignals = Rule::kSignals;
  static constexpr int kLanes = sizeof(Vector) / sizeof(u32);
  static constexpr i64 kGroupWords = i64{kLanes} * Interleave;

  /// With a spare vector before the first row too.
  static i64 chunk_vectors(i64 pitch) { return pitch * ChunkRows * kSignals + 1; }

  Vector* chunk_row(int generation, int row, int signal) const {
    return chunks_[generation % 2] + (row * kSignals + signal) * pitch_;
  }
  /// Where a chunk's row has word w of a group's runs.
  i64 place(i64 group, int w) const { return (Interleave - 1 - w) * groups_ + group; }
  i64 offset(i64 y, int plane) const { return plane * sweep_.plane_words + y * sweep_.row_words + corner_; }

  /// A whole group moves a vector at a time. A copy of all its bytes would go through memory in narrower pieces, which
  /// the next load must wait for.
  static HALOCELL_INLINE Group read_group(const u32* from, i64 words) {
    Group cells{};
    if (words < kGroupWords) {
      Group partial{};
      if (words > 0) __builtin_memcpy(&partial, from, words * sizeof(u32));
      return partial;
    }
    HALOCELL_UNROLL
    for (int w = 0; w < Interleave; ++w) cells.vectors[w] = reinterpret_cast<const Unaligned*>(from)[w];
    return cells;
  }

  /// Its words with first <= word < end.
  static HALOCELL_INLINE void write_group(const Group& cells, u32* to, i64 first, i64 end) {
    if (end - first == kGroupWords) {
      HALOCELL_UNROLL
      for (int w = 0; w < Interleave; ++w) reinterpret_cast<Unaligned*>(to)[w] = cells.vectors[w];
    } else if (end > first) {
      const Group partial = cells;
      __builtin_memcpy(to + first, reinterpret_cast<const u32*>(&partial) + first, (end - first) * sizeof(u32));
    }
  }

  void load(i64 y, int rows) const {
    const HostTile own = *this;  // No store can change a copy.
    for (int row = 0; row < rows; ++row) {
      for (int p = 0; p < kPlanes; ++p) {
        const u32* from = sweep_.from + offset(y + row, p);
        Vector* to = own.chunk_row(0, row, p);
        for (i64 group = 0; group < own.groups_; ++group) {
          Group cells = read_group(from + group * kGroupWords, own.words_ - group * kGroupWords);
          cells.template deal<false>();
          HALOCELL_UNROLL
          for (int w = 0; w < Interleave; ++w) to[own.place(group, w)] = cells.vectors[w];
        }
      }
      if constexpr (kSignals > kPlanes) {
        for (i64 v = 0; v + 1 < own.pitch_; ++v) derive_signals(own.chunk_row(0, row, 0) + v, own.pitch_);
      }
    }
  }

  static HALOCELL_INLINE void derive_signals(Vector* at, i64 pitch) {
    Vector planes[kPlanes];
    HALOCELL_UNROLL
    for (int p = 0; p < kPlanes; ++p) planes[p] = at[p * pitch];
    write_derived(planes, at, pitch);
  }

  static HALOCELL_INLINE void write_derived(const Vector* planes, Vector* at, i64 pitch) {
    Vector derived[kSignals];
    Rule::cell(planes, derived);
    HALOCELL_UNROLL
    for (int s = kPlanes; s < kSignals; ++s) at[s * pitch] = derived[s - kPlanes];
  }

  void store(i64 y, int rows) const {
    const HostTile own = *this;
    const i64 first = tile_.column == 0 ? 0 : Interleave;
    const i64 end = tile_.column + 1 == sweep_.columns ? words_ : words_ - Interleave;
    for (int row = static_cast<int>(greatest(top_ - y, 0)); row < rows; ++row) {
      for (int p = 0; p < kPlanes; ++p) {
        const Vector* from = own.chunk_row(tile_.generations, row, p);
        u32* to = sweep_.to + offset(y + row, p);
        for (i64 group = 0; group < own.groups_; ++group) {
          Group cells;
          HALOCELL_UNROLL
          for (int w = 0; w < Interleave; ++w) cells.vectors[w] = from[own.place(group, w)];
          cells.template deal<true>();
          const i64 start = group * kGroupWords;
          write_group(cells, to + start, greatest(first - start, 0), least(end - start, kGroupWords));
        }
      }
    }
  }

  /// Each generation fetches its share of the rows that store() and the next load() will touch.
  void prefetch(i64 y, int generation) const {
    constexpr int kLineWords = 16;
    constexpr int kSecondLevel = 2;
    for (int row = generation; row < ChunkRows; row += tile_.generations) {
      for (int p = 0; p < kPlanes; ++p) {
        const u32* from = sweep_.from + offset(least(y + ChunkRows + row, bottom_), p);
        const u32* to = sweep_.to + offset(greatest(y - tile_.generations + row, top_), p);
        for (i64 word = 0; word < words_; word += kLineWords) {
          __builtin_prefetch(from + word, 0, kSecondLevel);
          __builtin_prefetch(to + word, 0, kSecondLevel);
        }
      }
    }
  }

  /// Puts the last word of each row before its first, and the first after its last.
  void join_ends(int first, int rows, int generation) const {
    const i64 runs = words_ / Interleave;
    const i64 first_words = place(0, 0) * kLanes;
    const i64 pitch = pitch_ * kLanes;
    u32* words = reinterpret_cast<u32*>(chunk_row(generation, first, 0));
    for (int row = first; row < rows; ++row) {
      HALOCELL_UNROLL
      for (int s = 0; s < kSignals; ++s, words += pitch) {
        if ((Rule::kReadWest >> s & 1) != 0) words[-1] = words[runs - 1];
        if ((Rule::kReadEast >> s & 1) != 0) words[first_words + runs] = words[first_words];
      }
    }
  }

  /// Takes the chunk that starts at row y of `generation` on to the next one, where it starts a row higher.
  void advance(i64 y, int rows, int generation) const {
    // The rows that the result depends on narrow by one each generation.
    const int first = static_cast<int>(greatest(top_ - tile_.generations + generation - y, 0));
    if (first >= rows) return;
    if (tile_.wraps) join_ends(first, rows, generation);
    const Rectangle& live = sweep_.live;
    const bool rows_inside = y - 1 >= live.top && y - 1 + rows <= live.bottom;
    for (i64 group = 0; group < groups_; ++group) {
      const i64 x = 32 * (first_word_ + group * kGroupWords);
      if (rows_inside && x >= live.left && x + 32 * kGroupWords <= live.right) {
        stream_group<false>(y, first, rows, generation, group);
      } else {
        stream_group<true>(y, first, rows, generation, group);
      }
    }
  }

  /// The words within a run share their code. They come first, while the stores of join_ends() reach the cache.
  template <bool Masked>
  HALOCELL_INLINE void stream_group(i64 y, int first, int rows, int generation, i64 group) const {
#pragma GCC unroll 1
    for (int w = 1; w + 1 < Interleave; ++w)
      stream_column<Masked, false, false>(y, first, rows, generation, place(group, w));
    if constexpr (Interleave > 1)
      stream_column<Masked, false, true>(y, first, rows, generation, place(group, Interleave - 1));
    stream_column<Masked, true, Interleave == 1>(y, first, rows, generation, place(group, 0));
  }

  /// Vector v of each row, which may be the `First` word of its runs, or the `Last`.
  template <bool Masked, bool First, bool Last>
  HALOCELL_INLINE void stream_column(i64 y, int first, int rows, int generation, i64 v) const {
    const i64 pitch = pitch_;
    const i64 groups = groups_;
    State& saved = states_[generation * (pitch - 1) + v];
    Window<Rule, Vector> window;
    HALOCELL_UNROLL
    for (int i = 0, kept = 0; i < 2 * Rule::kCarried; ++i)
      window.carried[i] = is_read(i) ? saved.words[kept++] : Vector{};
    const Vector* from = chunk_row(generation, first, 0) + v;
    Vector* to = chunk_row(generation + 1, first, 0) + v;
    const Vector mask = masks_[v];
    const i64 live_top = sweep_.live.top - (y - 1);
    const i64 live_bottom = sweep_.live.bottom - (y - 1);
#pragma GCC unroll 4
    for (int row = first; row < rows; ++row, from += kSignals * pitch, to += kSignals * pitch) {
      Vector taps[3 * kSignals];
      Vector next[kPlanes];
      HALOCELL_UNROLL
      for (i64 s = 0; s < kSignals; ++s) {
        const Vector* at = from + s * pitch;
        taps[3 * s] = First ? moved_east(at - (Interleave - 1) * groups) : at[groups];
        taps[3 * s + 1] = *at;
        taps[3 * s + 2] = Last ? moved_west(at + (Interleave - 1) * groups) : at[-groups];
      }
      window.push(taps, next);
      HALOCELL_UNROLL
      for (int p = 0; p < kPlanes; ++p) {
        if constexpr (Masked) next[p] = row >= live_top && row < live_bottom ? next[p] & mask : Vector{};
        to[p * pitch] = next[p];
      }
      write_derived(next, to, pitch);
    }
    HALOCELL_UNROLL
    for (int i = 0, kept = 0; i < 2 * Rule::kCarried; ++i) {
      if (is_read(i)) saved.words[kept++] = window.carried[i];
    }
  }

  /// By one bit, which comes from the word before.
  static HALOCELL_INLINE Vector moved_east(const Vector* at) {
    Vector before;
    __builtin_memcpy(&before, reinterpret_cast<const u32*>(at) - 1, sizeof before);
#ifdef __AVX512VBMI2__
    if constexpr (sizeof(Vector) == 64) return Vector(_mm512_shldi_epi32(__m512i(*at), __m512i(before), 1));
#endif
    return *at << 1 | before >> 31;
  }

  static HALOCELL_INLINE Vector moved_west(const Vector* at) {
    Vector after;
    __builtin_memcpy(&after, reinterpret_cast<const u32*>(at) + 1, sizeof after);
#ifdef __AVX512VBMI2__
    if constexpr (sizeof(Vector) == 64) return Vector(_mm512_shrdi_epi32(__m512i(*at), __m512i(after), 1));
#endif
    return *at >> 1 | after << 31;
  }

  const TileArguments& tile_;
  const SweepArguments& sweep_;
  i64 first_word_;
  i64 corner_;
  i64 words_;
  i64 groups_;
  /// The vectors from one signal's row in a chunk to the next.
  i64 pitch_;
  i64 top_;
  i64 bottom_;
  Vector* chunks_[2];
  Vector* masks_;
  State* states_;
};

}  // namespace halocell::kernel
