// What must hold for any bytes that are given to a reader of patterns.
#pragma once

#include "io/pattern.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/rule_of_states.hpp"

namespace halocell::test {

/// The box of the live cells that are read from `window`, which is in the file's coordinates.
inline Box live_box_within(const io::Pattern& pattern, const Rule& rule, const Box& window) {
  const Point offset = Point{29, 3, 0} - window.low;
  const Box wanted = window.shifted(offset);
  std::vector<Box> tiles;
  Box live;
  pattern.read(rule, offset, wanted, [&](const Tile& tile) {
    const Box& box = tile.box();
    require(wanted.contains(box), "a tile lies in the wanted box");
    for (const Box& other : tiles) require(other.intersection(box).empty(), "no two tiles overlap");
    tiles.push_back(box);
    live = live.hull(tile.live_box().shifted(offset * -1));
    for_each_row(box, [&](Index y, Index z) {
      for (Index x = box.low[kX]; x < box.high[kX]; x = tile.run_end(x, y, z)) {
        require(tile.at(x, y, z) < rule.states(), "each state is one of the rule's");
      }
    });
  });
  return live;
}

/// A file is refused with an InputError, or all of it can be read, and agrees with its live box.
template <class Opener>
void check_pattern(const Opener& open, const std::uint8_t* data, std::size_t size) {
  constexpr std::array kStates{2, 5, 200};
  const RuleOfStates rule(kStates[size % kStates.size()]);
  const MemoryFile file(data, size);
  std::unique_ptr<io::Pattern> pattern;
  Box live;
  try {
    pattern = open(file.path());
    live = pattern->live_box(rule);
  } catch (const InputError&) {
    return;
  }
  if (live.empty()) {
    return require(live_box_within(*pattern, rule, Box::rectangle(-4, -4, 40, 40)).empty(), "no cell is alive");
  }
  require(std::ranges::max(live.size()) <= kLongestSide, "the pattern is within the limit");
  const Box around = live.grown({1, 1, 0});
  const Point reach{70, 40, std::min<Index>(live.extent(kZ), 4)};
  for (const Box& corner : {Box{around.low, around.low + reach}, Box{around.high - reach, around.high}}) {
    const Box found = live_box_within(*pattern, rule, corner);
    require(corner.contains(around) ? found == live : live.contains(found), "the live box is that of the cells");
  }
}

}  // namespace halocell::test
