// Between plain cells and the tiles that files are read and written in.
#pragma once

#include "io/pattern.hpp"
#include "tests/support/cell_array.hpp"
#include "tests/support/expect.hpp"

namespace halocell::test {

inline CellArray read_cells(const io::Pattern& pattern, const Rule& rule, const Box& wanted, const Point& offset = {}) {
  CellArray cells(wanted);
  pattern.read(rule, offset, wanted, [&](const Tile& tile) {
    EXPECT_TRUE(wanted.contains(tile.box()));
    cells.paste(cells_of(tile));
  });
  return cells;
}

/// `cells` must outlive the result.
inline TileSource source_of(const CellArray& cells, const Rule& rule) {
  return [&cells, planes = rule.planes()](const Box& box) { return cells.tile(box, planes); };
}

}  // namespace halocell::test
