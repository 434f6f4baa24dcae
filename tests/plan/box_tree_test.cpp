// Covers of many small boxes.
#include "plan/box_tree.hpp"

#include <gtest/gtest.h>

namespace halocell::test {
namespace {

TEST(BoxTree, CoversADiagonalWithFewerBoxesAsEachCostsMore) {
  std::vector<Box> diagonal(64);
  for (Index i = 0; i < 64; ++i) diagonal[i] = Box::rectangle(10 * i, 10 * i, 10, 10);
  const BoxTree tree(diagonal, {}, false, 0, [](const Box& box) { return real(box.cells()); });
  // Halving a square of side s saves half its cells.
  for (const auto& [penalty, count] : {std::pair(0.0, 64), {3000.0, 16}, {4000.0, 8}, {1e6, 1}}) {
    const BoxTree::Cover cover = tree.cover(penalty);
    EXPECT_EQ(std::ssize(cover.boxes), count);
    EXPECT_DOUBLE_EQ(cover.cost, 640.0 * 640 / count);
    for (const Box& box : diagonal)
      EXPECT_TRUE(std::ranges::any_of(cover.boxes, [&](const Box& each) { return each.contains(box); }));
  }
}

}  // namespace
}  // namespace halocell::test
