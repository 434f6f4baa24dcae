// A GPU thread draws the random bits of the words that a step needs, as it gets to them.
#pragma once

#include "kernels/streamed/templates/bernoulli.hpp"

namespace halocell::kernel {

/// For the grid's word of that index. Each digit settles half of the cells still undecided, so few are drawn.
template <int Chances>
HALOCELL_INLINE void draw_word(const RandomKey& random, u64 index, u64 generation, u32* below) {
  const auto low = static_cast<u32>(index);
  auto high = static_cast<u32>(index >> 32);
  u32 undecided[Chances];
  HALOCELL_UNROLL
  for (int k = 0; k < Chances; ++k) {
    below[k] = 0;
    undecided[k] = ~0U;
  }
  for (u32 group = 0, any = 1; group < random.groups && any != 0; ++group, high += 1U << 28)
    any =
        draw_digits<Chances>(low, high, generation, random.keys, digits_of(random) + group * Chances, below, undecided);
  HALOCELL_UNROLL
  for (int k = 0; k < Chances; ++k) below[k] = (below[k] & ~undecided[k]) | (0U - (random.certain >> k & 1));
}

/// A few cells on from a place on the torus.
HALOCELL_INLINE i64 moved(i64 place, int by, i64 size) {
  place += by;
#pragma unroll 1
  while (by < 0 && place < 0) place += size;
#pragma unroll 1
  while (by > 0 && place >= size) place -= size;
  return place;
}

/// For the 32 cells from x on, round a torus as often as it takes: a ghost cell draws just what its owner does.
template <int Chances>
HALOCELL_INLINE void draw_wrapped(const RandomKey& random, u64 row, i64 x, i64 width, u64 generation, u32* below) {
  HALOCELL_UNROLL
  for (int k = 0; k < Chances; ++k) below[k] = 0;
  for (int done = 0; done < 32;) {
    u32 drawn[Chances];
    draw_word<Chances>(random, row + (x >> 5), generation, drawn);
    const int skipped = static_cast<int>(x & 31);
    HALOCELL_UNROLL
    for (int k = 0; k < Chances; ++k) below[k] = (below[k] & ~(~0U << done)) | drawn[k] >> skipped << done;
    const int taken = static_cast<int>(least(32 - skipped, width - x));
    done += taken;
    x = x + taken == width ? 0 : x + taken;
  }
}

/// What a thread has drawn for some words of a row. Registers cannot be indexed by a loop's counter.
template <class Form, int Chances>
struct DrawnWords {
  static HALOCELL_INLINE u32& slot(int word, int part) {
    __shared__ u32 slots[Form::kMaxDrawnWords][2 * Chances][Form::kWidth];
    return slots[word][part][threadIdx.x];
  }
  static HALOCELL_INLINE u32& below(int word, int chance) { return slot(word, chance); }
  static HALOCELL_INLINE u32& undecided(int word, int chance) { return slot(word, Chances + chance); }
};

/// Draws `Count` of the grid's own words, round a row from one of them on. Only `FirstBits` of the first word and
/// `LastBits` of the last need be right.
///
/// Two draws nearly always leave some word of a warp undecided, but only a quarter of them. So all words get those two,
/// side by side, and then each thread goes through its own undecided ones. A word of few cells starts with one draw.
template <class Form, int Count, int Chances, u32 FirstBits, u32 LastBits>
class RowDraws {
 public:
  HALOCELL_INLINE RowDraws(const RandomKey& random, u64 row, u32 first_word, u32 row_words, u64 generation)
      : keys_(random.keys),
        digits_(digits_of(random)),
        groups_(random.groups),
        certain_(random.certain),
        row_(row),
        first_word_(first_word),
        row_words_(row_words),
        generation_(generation) {}

  /// The cells that are wanted of the end words include those of the class's arguments.
  HALOCELL_INLINE void draw(u32 first_bits, u32 last_bits) {
    if (kFirstFull > 0) begin<1>(0, first_word_, first_bits, digits_);
    if (kEndFull < Count) begin<1>(Count - 1, word_at(Count - 1), last_bits, digits_);
    if (groups_ <= 1) return begin_full_words<1>();
    begin_full_words<2>();
    finish();
  }

 private:
  using Drawn = DrawnWords<Form, Chances>;

  static constexpr int kFirstFull = has_few_cells(FirstBits, Count) ? 1 : 0;
  static constexpr int kEndFull = has_few_cells(LastBits, Count) ? Count - 1 : Count;

  HALOCELL_INLINE u32 word_at(int place) const {
    u32 word = first_word_ + place;
    HALOCELL_ROLLED
    while (word >= row_words_) word -= row_words_;
    return word;
  }

  HALOCELL_INLINE u32 draw_group(u32 word, u32 group, const RandomKey::Digits* digits, u32* below, u32* undecided) {
    const u64 index = row_ + word;
    return draw_digits<Chances>(static_cast<u32>(index), static_cast<u32>(index >> 32) + (group << 28), generation_,
                                keys_, digits + group * Chances, below, undecided);
  }

  HALOCELL_INLINE void keep(int place, const u32* below, const u32* undecided) const {
    HALOCELL_UNROLL
    for (int k = 0; k < Chances; ++k) {
      Drawn::below(place, k) = (below[k] & ~undecided[k]) | (0U - (certain_ >> k & 1));
      Drawn::undecided(place, k) = undecided[k];
    }
  }

  template <int Groups>
  HALOCELL_INLINE void begin(int place, u32 word, u32 wanted, const RandomKey::Digits* digits) {
    u32 below[Chances] = {};
    u32 undecided[Chances];
    HALOCELL_UNROLL
    for (int k = 0; k < Chances; ++k) undecided[k] = wanted;
    u32 unsettled = 0;
    HALOCELL_UNROLL
    for (int group = 0; group < Groups; ++group) unsettled = draw_group(word, group, digits, below, undecided);
    keep(place, below, undecided);
    if (unsettled != 0) pending_ |= 1U << place;
  }

  template <int Groups>
  HALOCELL_INLINE void begin_full_words() {
    RandomKey::Digits digits[Groups * Chances];
    HALOCELL_UNROLL
    for (int i = 0; i < Groups * Chances; ++i) digits[i] = digits_[i];
    u32 word = word_at(kFirstFull);
#pragma unroll Groups
    for (int place = kFirstFull; place < kEndFull; ++place, word = word + 1 == row_words_ ? 0 : word + 1)
      begin<Groups>(place, word, ~0U, digits);
  }

  HALOCELL_INLINE void finish() {
    constexpr u32 kFull = (1U << kEndFull) - (1U << kFirstFull);
    HALOCELL_ROLLED
    for (u32 further = 1; pending_ != 0;) {
      const int place = 31 - __clz(static_cast<int>(pending_));
      const u32 group = (kFull >> place & 1) + further;
      u32 below[Chances];
      u32 undecided[Chances];
      HALOCELL_UNROLL
      for (int k = 0; k < Chances; ++k) {
        below[k] = Drawn::below(place, k);
        undecided[k] = Drawn::undecided(place, k);
      }
      const bool is_settled =
          (draw_group(word_at(place), group, digits_, below, undecided) == 0) | (group + 1 >= groups_);
      keep(place, below, undecided);
      if (is_settled) pending_ ^= 1U << place;
      further = is_settled ? 1 : further + 1;
    }
  }

  RoundKeys keys_;
  const RandomKey::Digits* digits_;
  u32 groups_;
  u32 certain_;
  u64 row_;
  u32 first_word_;
  u32 row_words_;
  u64 generation_;
  /// A bit for each word that has undecided cells.
  u32 pending_ = 0;
};

/// Where a row ends within a word, the words from there on and those before its start lie astride two of the grid's
/// own. The thread has drawn those, unless they lie beyond its words or the row comes round again.
template <int Count, int Chances, u32 FirstBits, u32 LastBits, class Cursor>
HALOCELL_INLINE void join_at_seam(const Cursor& at, const RandomKey& random, u64 row, int dx) {
  using Drawn = DrawnWords<typename Cursor::Form, Chances>;
  const i64 width = at.grid.size.x;
  const i64 whole = width >> 5;
  const int spare = static_cast<int>(width & 31);
  const i64 first = (at.cell.x >> 5) + dx;
  const auto draw_again = [&](int i) {
    u32 bits[Chances];
    draw_wrapped<Chances>(random, row, moved(at.home.x, 32 * (dx + i), width), width, at.generation, bits);
    HALOCELL_UNROLL
    for (int k = 0; k < Chances; ++k) Drawn::below(i, k) = bits[k];
  };
  const auto join = [&](int i, int low, int raised, int high, int shift) {
    HALOCELL_UNROLL
    for (int k = 0; k < Chances; ++k)
      Drawn::below(i, k) = __funnelshift_r(Drawn::below(low, k) << raised, Drawn::below(high, k), shift);
  };
  const auto before = static_cast<int>(greatest(least(-first, Count), 0));
  const auto joinable_from = static_cast<int>(least(greatest(-whole - first, FirstBits << spare != 0 ? 1 : 0), Count));
  HALOCELL_ROLLED
  for (int i = before - 1; i >= 0; --i) i >= joinable_from ? join(i, max(i - 1, 0), 0, i, spare) : draw_again(i);

  // Those far past the sweep's box are not needed.
  const int end = min(at.words_left + 1 - dx, Count);
  const auto last = static_cast<int>(greatest(least(whole - first, Count), -1));
  const auto joinable_to =
      static_cast<int>(greatest(least(2 * whole - first, LastBits >> spare != 0 ? Count - 1 : Count), 0));
  HALOCELL_ROLLED
  for (int i = max(last, 0); i < end; ++i)
    i < joinable_to ? join(i, i, i == last ? 32 - spare : 0, min(i + 1, Count - 1), 32 - spare) : draw_again(i);
}

/// For `Count` words of a row, from `dx` on. Only `FirstBits` of the first and `LastBits` of the last need be right.
template <int Count, int Chances, u32 FirstBits, u32 LastBits, class Cursor, class Word>
HALOCELL_INLINE void draw_chances(const Cursor& at, int dx, int dy, int dz, Word (*below)[Chances]) {
  using Form = typename Cursor::Form;
  const Triple& size = at.grid.size;
  const i64 z = Cursor::kAlongZ ? moved(at.home.z, dz, size.z) : 0;
  const RandomKey& random = key_of<Chances>(at.grid, at.replica());
  const i64 row_words = (size.x + 31) >> 5;
  const u64 row = (z * size.y + moved(at.home.y, dy, size.y)) * row_words;
  const i64 first = (at.cell.x >> 5) + dx;
  const bool has_seam = !Form::kWholeWords && (first < 0 || first + Count > size.x >> 5);
  RowDraws<Form, Count, Chances, FirstBits, LastBits>(random, row, static_cast<u32>(moved(at.home_word, dx, row_words)),
                                                      static_cast<u32>(row_words), at.generation)
      .draw(has_seam && (first < 0 || first >= size.x >> 5) ? ~0U : FirstBits,
            has_seam && (first + Count <= 0 || first + Count > size.x >> 5) ? ~0U : LastBits);
  if (has_seam) join_at_seam<Count, Chances, FirstBits, LastBits>(at, random, row, dx);
  HALOCELL_UNROLL
  for (int i = 0; i < Count; ++i) {
    HALOCELL_UNROLL
    for (int k = 0; k < Chances; ++k) below[i][k] = DrawnWords<Form, Chances>::below(i, k);
  }
}

}  // namespace halocell::kernel
