// A modest box of cells on the host: the unit in which cells pass between files and devices.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "compiler/ir/rule.hpp"
#include "plan/patch.hpp"

namespace halocell {

/// Coordinates are the grid's. Starts all 0, and bits outside its box stay 0. z is 0 unless given.
class Tile {
 public:
  Tile(const Box& box, int planes) : Tile(box, CellFormat{planes}) {}
  Tile(const Box& box, const CellFormat& format);

  const Box& box() const { return box_; }
  const Patch& patch() const { return patch_; }
  std::span<Word> words() { return words_; }
  std::span<const Word> words() const { return words_; }

  /// States are for tiles of bits.
  State at(Index x, Index y, Index z = 0) const;
  /// Sets `length` cells that are still 0.
  void fill(const Point& start, Index length, State state);
  void fill(Index x, Index y, Index length, State state) { fill({x, y, 0}, length, state); }
  /// Where the run of equal cells that starts at (x, y, z) ends, within the box.
  Index run_end(Index x, Index y, Index z = 0) const;
  /// Whole rows, a byte a cell. Writing sets cells that are still 0.
  void read_row(Index y, Index z, std::span<State> states) const;
  void write_row(Index y, Index z, std::span<const State> states);
  void read_row(Index y, std::span<State> states) const { read_row(y, 0, states); }
  void write_row(Index y, std::span<const State> states) { write_row(y, 0, states); }

  /// Takes over the cells of a tile within this one.
  void add(const Tile& part);
  /// The bounding box of the cells that are not 0.
  Box live_box() const;
  Tile shifted(const Point& offset) const;
  /// Cells in this state become 0, and those at 0 take it.
  void swap_with_zero(State state);

 private:
  Index word_index(int plane, Index x, Index y, Index z) const;

  Box box_;
  Patch patch_;
  std::vector<Word> words_;
};

/// Gives any box of a grid that is no larger than for_each_band() makes them.
using TileSource = std::function<Tile(const Box&)>;
using TileSink = std::function<void(const Tile&)>;

/// Bounds the host's memory for input and output: 2 MiB a plane.
inline constexpr Index kTileCells = Index{1} << 24;
/// Of whole words, a tile has 16 MiB in all.
constexpr Index tile_cells(const CellFormat& format) {
  return format.whole_words ? round_down(kTileCells / 4 / format.planes, kWordBits) : kTileCells;
}

/// A box is cut into bands in reading order: several whole slices, several whole rows of one slice, or a part of
/// one very long row. This is the band of `whole` that holds (x, y, z).
Box band_at(const Box& whole, Index x, Index y, Index z = 0);
void for_each_band(const Box& whole, const std::function<void(const Box&)>& visit);
void for_each_band(const Box& whole, const CellFormat& format, const std::function<void(const Box&)>& visit);
/// Cuts a box into pieces of at most `size`, in reading order.
void for_each_piece(const Box& whole, const Point& size, const std::function<void(const Box&)>& visit);

}  // namespace halocell
