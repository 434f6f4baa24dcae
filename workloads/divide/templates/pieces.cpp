// The kernels for long numbers, which read each word once. A team takes the highest piece that is left, and reduces it.
// It then finds the remainder of the pieces above by a decoupled look-back, and divides the words that it still holds.
// A team waits only for pieces that others have already taken.
#include "workloads/divide/templates/tile.hpp"

namespace halocell::kernel::division {

/// Without `Divides`, it finds only the remainders.
template <bool Divides>
class Piece {
 public:
  HALOCELL_INLINE Piece(const PiecesTask<Word>& task, u32 ticket)
      : task_(task),
        link_(task.links + ticket),
        number_(ticket / task.pieces),
        higher_(static_cast<int>(ticket - number_ * task.pieces)),
        weights_(task.weights[kVarying ? number_ : 0]),
        d_(kVarying ? weights_.d : task.constant) {}

  /// Loads a warp's tile, and gives its remainder. `remainder` gets what divide() needs of that work.
  HALOCELL_INLINE Word reduce(int warp, Word* words, PerLane<Word>& remainder) const {
    const Tile<OneDivisor> tile = tile_of(warp, words);
    load(words, tile.form, task_.dividends + first_word(warp), extent_of(warp));
    PerLane<Word> carry;
    each_lane([&](int lane) HALOCELL_INLINE_LAMBDA { carry[lane] = 0; });
    if (tile.form.method == kTakahashi) {
      tile.reduce_cyclically<false>(carry);
      return carry[0];
    }
    tile.reduce(carry, remainder);
    return remainder.of(0);
  }

  /// For one warp, given the tiles' remainders. It gives that of all above the piece.
  HALOCELL_INLINE Word join(const Word* of_tiles) const {
    const Word own = through(of_tiles[kTeamWarps - 1], of_tiles, kTeamWarps - 1, 0);
    in_first_lane([&]() HALOCELL_INLINE_LAMBDA { announce(&link_->own, own + 1); });
    const Word above = look_back();
    const Word total = d_.multiply_add(above, weights_.pieces[1], own);
    in_first_lane([&]() HALOCELL_INLINE_LAMBDA {
      announce(&link_->total, total + 1);
      if (higher_ + 1 == task_.pieces) task_.remainders[number_] = total >> d_.zeros;
    });
    return above;
  }

  HALOCELL_INLINE void divide(int warp, Word* words, PerLane<Word>& remainder, const Word* of_tiles, Word above) const {
    const Tile<OneDivisor> tile = tile_of(warp, words);
    const Word incoming = through(above, of_tiles, kTeamWarps, warp + 1);
    PerLane<Word> carry;
    each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
      carry[lane] = incoming;
      if (tile.form.method != kTakahashi)
        remainder[lane] = d_.multiply_add(incoming, weights_.lanes[lane], remainder[lane]);
    });
    if (tile.form.method == kTakahashi) {
      tile.reduce_cyclically<true>(carry);
    } else if (tile.form.method == kJebelean) {
      tile.divide_exactly(carry, remainder);
    } else {
      each_lane([&](int lane) HALOCELL_INLINE_LAMBDA { carry[lane] = tile.above(remainder, carry, lane); });
      tile.divide_serially(carry);
    }
    store(words, tile.form, task_.quotients + first_word(warp), extent_of(warp));
  }

 private:
  HALOCELL_INLINE int tile_words() const { return kWarp * compiled(task_.form).lane_words; }
  /// Of a warp's tile, within its number and among all the words.
  HALOCELL_INLINE i64 start(int warp) const {
    return (i64{task_.pieces - 1 - higher_} * kTeamWarps + warp) * tile_words();
  }
  HALOCELL_INLINE i64 first_word(int warp) const { return number_ * task_.words + start(warp); }

  HALOCELL_INLINE Extent extent_of(int warp) const {
    return {1, 0, static_cast<int>(least(task_.words - start(warp), tile_words()))};
  }

  HALOCELL_INLINE Tile<OneDivisor> tile_of(int warp, Word* words) const {
    Tile<OneDivisor> tile(words, task_.form, {d_});
    // After the last tile, a thread that is alone takes the first of the piece below.
    const int next = warp + 1 < kTeamWarps ? warp + 1 : -kTeamWarps;
    tile.coming = {task_.dividends + first_word(next), task_.quotients + first_word(warp), 0};
    return tile;
  }

  /// Takes a remainder down through the tiles from `end` - 1 to `first`.
  HALOCELL_INLINE Word through(Word remainder, const Word* of_tiles, int end, int first) const {
    for (int warp = end - 1; warp >= first; --warp)
      remainder = d_.multiply_add(remainder, weights_.lanes[0], of_tiles[warp]);
    return remainder;
  }

  /// Lane k reads the link that is `skipped` + k + 1 pieces up. It gives the first lane that finds a total, or 32, once
  /// all before that have found their piece's own remainder.
  HALOCELL_INLINE int await_links(int skipped, PerLane<Word>& found) const {
    for (;; let_others_run()) {
      const int last = first_lane_where([&](int lane) HALOCELL_INLINE_LAMBDA {
        const int up = skipped + lane + 1;
        const Word own = up > higher_ ? 0 : overhear(&link_[-up].own);
        const Word total = up > higher_ ? (task_.incoming << d_.zeros) + 1 : overhear(&link_[-up].total);
        found[lane] = total != 0 ? total : own;
        return total != 0;
      });
      if (first_lane_where([&](int lane) HALOCELL_INLINE_LAMBDA { return lane == last || found[lane] == 0; }) == last)
        return last;
    }
  }

  HALOCELL_INLINE Word look_back() const {
    Word above = 0;
    Word weight = 1;
    for (int skipped = 0;; skipped += kWarp) {
      PerLane<Word> term;
      const int last = await_links(skipped, term);
      each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
        term[lane] = lane <= last ? d_.multiply_add(term[lane] - 1, weights_.pieces[lane], 0) : 0;
      });
      HALOCELL_EACH_ROUND
      for (int round = 0; round < kMaxRounds; ++round) {
        if (last < 1 << round) break;
        each_lane([&](int lane)
                      HALOCELL_INLINE_LAMBDA { term[lane] = d_.add(term[lane], term.of(lane + (1 << round))); });
      }
      above = d_.multiply_add(term.of(0), weight, above);
      if (last < kWarp) return above;
      weight = d_.multiply_add(weight, weights_.pieces[kWarp], 0);
    }
  }

  const PiecesTask<Word>& task_;
  Link<Word>* const link_;
  const u32 number_;
  /// The pieces of its number that lie above it.
  const int higher_;
  const Weights<Word>& weights_;
  const Divisor<Word> d_;
};

template <bool Divides>
HALOCELL_INLINE void take_a_piece(const PiecesTask<Word>& task) {
  HALOCELL_TEAM_MEMORY Word tiles[kTeamWarps][kTileWords];
  HALOCELL_TEAM_MEMORY Word of_tiles[kTeamWarps];
  HALOCELL_TEAM_MEMORY Word above;
  HALOCELL_TEAM_MEMORY u32 ticket;
  if (member() == 0) ticket = add_among_teams(task.taken, 1U);
  meet();
  const Piece<Divides> piece(task, ticket);
  PerWarp<PerLane<Word>> remainders;
  each_warp(kTeamWarps, [&](int warp) HALOCELL_INLINE_LAMBDA {
    const Word own = piece.reduce(warp, tiles[warp], remainders[warp]);
    in_first_lane([&]() HALOCELL_INLINE_LAMBDA { of_tiles[warp] = own; });
  });
  meet();
  if (member() < kWarp) {
    const Word found = piece.join(of_tiles);
    in_first_lane([&]() HALOCELL_INLINE_LAMBDA { above = found; });
  }
  if constexpr (Divides) {
    meet();
    each_warp(kTeamWarps, [&](int warp) HALOCELL_INLINE_LAMBDA {
      piece.divide(warp, tiles[warp], remainders[warp], of_tiles, above);
    });
  }
}

/// A warp for each divisor. It comes before either of the others.
HALOCELL_TEAM_ENTRY(weigh_divisors, PiecesTask<Word>) {
  each_warp(kTeamWarps, [&](int warp) HALOCELL_INLINE_LAMBDA {
    const i64 number = team * kTeamWarps + warp;
    if (number >= task.weighed) return;
    Weights<Word>& weights = task.weights[number];
    const auto d = kVarying ? Divisor<Word>::of(task.divisors[number], kWarp, task.form.spacing()) : task.constant;
    each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
      Word weight = d.power((kWarp - lane) * task.form.lane_words);
      weights.lanes[lane] = weight;
      for (int lanes = 1; lanes < kTeamWarps * kWarp; lanes *= 2) weight = d.multiply_add(weight, weight, 0);
      weights.pieces[kWarp - lane] = weight;
    });
    in_first_lane([&]() HALOCELL_INLINE_LAMBDA { weights.d = d, weights.pieces[0] = 1; });
  });
}

HALOCELL_TEAM_ENTRY(reduce_pieces, PiecesTask<Word>) { take_a_piece<false>(task); }

HALOCELL_TEAM_ENTRY(divide_pieces, PiecesTask<Word>) { take_a_piece<true>(task); }

}  // namespace halocell::kernel::division
