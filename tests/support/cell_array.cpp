#include "tests/support/cell_array.hpp"

namespace halocell {

void PrintTo(const Box& box, std::ostream* out) {
  *out << box.extent(kX) << 'x' << box.extent(kY) << " at (" << box.low[kX] << ", " << box.low[kY] << ')';
}

}  // namespace halocell

namespace halocell::test {
namespace {

/// Calls `visit(x, y, plane, word, bit)` for each bit of a patch.
template <class Visit>
void for_each_bit(const Patch& patch, const Visit& visit) {
  const auto [planes, interleave] = patch.format();
  const Box box = patch.box();
  Index word = 0;
  for (int plane = 0; plane < planes; ++plane) {
    for (Index y = box.low[kY]; y < box.high[kY]; ++y) {
      for (Index run = box.low[kX]; run < box.high[kX]; run += Index{kWordBits} * interleave, word += interleave) {
        for (int i = 0; i < kWordBits * interleave; ++i)
          visit(run + i, y, plane, word + i % interleave, i / interleave);
      }
    }
  }
}

}  // namespace

Box Dice::box_within(const Box& whole) {
  Box box = whole;
  for (const int axis : {kX, kY}) {
    box.low[axis] = between(whole.low[axis], whole.high[axis] - 1);
    box.high[axis] = between(box.low[axis] + 1, whole.high[axis]);
  }
  return box;
}

CellArray CellArray::drawn(const std::vector<std::string>& rows) {
  CellArray cells(Box::rectangle(0, 0, std::ssize(rows.front()), std::ssize(rows)));
  for_each_cell(cells.box_, [&](Index x, Index y) {
    const char mark = rows[y].at(x);
    cells.set(x, y, static_cast<State>(mark == '.' ? 0 : mark == 'o' ? 1 : mark - '0'));
  });
  return cells;
}

CellArray CellArray::random(const Box& box, int states, Dice& dice) {
  CellArray cells(box);
  for (State& state : cells.states_) state = static_cast<State>(dice.bits() % states);
  return cells;
}

CellArray CellArray::unpacked(std::span<const Word> words, const Patch& patch) {
  CellArray cells(patch.box());
  for_each_bit(patch, [&](Index x, Index y, int plane, Index word, int bit) {
    cells.set(x, y, static_cast<State>(cells.at(x, y) | (words[word] >> bit & 1) << plane));
  });
  return cells;
}

State CellArray::at(Index x, Index y) const {
  if (x < box_.low[kX] || x >= box_.high[kX] || y < box_.low[kY] || y >= box_.high[kY]) return 0;
  return states_[(y - box_.low[kY]) * box_.extent(kX) + x - box_.low[kX]];
}

void CellArray::set(Index x, Index y, State state) {
  states_.at((y - box_.low[kY]) * box_.extent(kX) + x - box_.low[kX]) = state;
}

void CellArray::paste(const CellArray& other) {
  for_each_cell(box_.intersection(other.box_), [&](Index x, Index y) { set(x, y, other.at(x, y)); });
}

CellArray CellArray::cut(const Box& box) const {
  CellArray part(box);
  part.paste(*this);
  return part;
}

CellArray CellArray::shifted(const Point& offset) const {
  CellArray moved = *this;
  moved.box_ = box_.shifted(offset);
  return moved;
}

Index CellArray::population() const { return std::ssize(states_) - std::ranges::count(states_, 0); }

Box CellArray::live_box() const {
  Box live;
  for_each_cell(box_, [&](Index x, Index y) {
    if (at(x, y) != 0) live = live.hull(Box::rectangle(x, y, 1, 1));
  });
  return live;
}

std::vector<Word> CellArray::packed(const Patch& patch) const {
  std::vector<Word> words(patch.words());
  for_each_bit(patch, [&](Index x, Index y, int plane, Index word, int bit) {
    words[word] |= (Word{at(x, y)} >> plane & 1) << bit;
  });
  return words;
}

Tile CellArray::tile(const Box& box, int planes) const {
  Tile tile(box, planes);
  for_each_cell(box.intersection(box_), [&](Index x, Index y) { tile.fill(x, y, 1, at(x, y)); });
  return tile;
}

CellArray cells_of(const Tile& tile) { return CellArray::unpacked(tile.words(), tile.patch()).cut(tile.box()); }

void PrintTo(const CellArray& cells, std::ostream* out) {
  *out << cells.population() << " alive in ";
  PrintTo(cells.box(), out);
  const Box corner = cells.box().intersection(Box::rectangle(0, 0, 100, 20).shifted(cells.box().low));
  for_each_cell(corner, [&](Index x, Index y) {
    const State state = cells.at(x, y);
    *out << (x == corner.low[kX] ? "\n" : "") << ".o23456789+"[std::min<int>(state, 10)];
  });
}

}  // namespace halocell::test
