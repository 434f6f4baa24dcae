// The rules of one and of three dimensions.
#include <algorithm>
#include <array>

#include "rules/catalogue.hpp"
#include "rules/strings/totalistic_3d.hpp"
#include "tests/support/expect.hpp"

namespace halocell::test {
namespace {

using ::testing::ElementsAre;

TEST(Wolfram, Rule30IsLeftXorCentreOrRight) {
  const RulePointer rule = rules::parse_rule("W30");
  EXPECT_EQ(rule->dimensions(), 1);
  for (int bits = 0; bits < 8; ++bits) {
    const std::array cells{static_cast<State>(bits & 1), static_cast<State>(bits >> 1 & 1),
                           static_cast<State>(bits >> 2)};
    EXPECT_EQ(rule->next(Neighbourhood(&cells[1], 0)), cells[0] ^ (cells[1] | cells[2])) << bits;
  }
}

TEST(Wolfram, TakesEveryNumberUpTo255) {
  EXPECT_EQ(rules::parse_rule("w0")->name(), "W0");
  EXPECT_EQ(rules::parse_rule(" W 045 ")->name(), "W45");
  EXPECT_EQ(rules::parse_rule("W255")->name(), "W255");
  EXPECT_THAT([] { rules::parse_rule("W256"); }, is_refused_with("from W0 to W255"));
  EXPECT_THAT([] { rules::parse_rule("W99999999999999999999"); }, is_refused_with("from W0 to W255"));
}

TEST(Totalistic3D, HasGollysCanonicalSpelling) {
  EXPECT_EQ(rules::parse_rule("3D4,5,6,7,9/4,5,7")->name(), "3D4..7,9/4,5,7");
  EXPECT_EQ(rules::parse_rule("3d 5, 4 / 5")->name(), "3D4,5/5");
  EXPECT_EQ(rules::parse_rule("3D0..6/1,3v")->name(), "3D0..6/1,3F");
  EXPECT_EQ(rules::parse_rule("3D/0,24..26")->name(), "3D/0,24..26");
  for (const char* name : {"3D8/C", "3D1,2/12E", "3D3/3H"}) EXPECT_EQ(rules::parse_rule(name)->name(), name);
}

TEST(Totalistic3D, RefusalsNameTheCause) {
  EXPECT_THAT([] { rules::parse_rule("3D45/5"); }, is_refused_with("commas part the counts"));
  EXPECT_THAT([] { rules::parse_rule("3D4/7F"); }, is_refused_with("a cell has only 6"));
  EXPECT_THAT([] { rules::parse_rule("3D7..5/6"); }, is_refused_with("rising range"));
  EXPECT_THAT([] { rules::parse_rule("3D4,,5/6"); }, is_refused_with("neither a count"));
  EXPECT_THAT([] { rules::parse_rule("3D4/5/6"); }, is_refused_with("two lists"));
  EXPECT_THAT([] { rules::parse_rule("BusyBoxes"); }, is_refused_with("six phases"));
}

TEST(Totalistic3D, FacesEdgesAndCornersMakeUpTheCube) {
  using enum rules::Neighbours3D;
  std::vector<Offset> all;
  for (const auto& [neighbours, count] : {std::pair(kFace, 6U), std::pair(kEdge, 12U), std::pair(kCorner, 8U)}) {
    const std::vector<Offset> some = rules::offsets_of(neighbours);
    EXPECT_EQ(some.size(), count);
    all.insert(all.end(), some.begin(), some.end());
  }
  EXPECT_TRUE(std::ranges::is_permutation(all, rules::offsets_of(kMoore)));
}

TEST(Totalistic3D, TheHexahedralNeighboursAreGollys) {
  using O = Offset;
  EXPECT_THAT(rules::offsets_of(rules::Neighbours3D::kHexahedral),
              ElementsAre(O{0, 0, -1}, O{1, 0, -1}, O{0, 1, -1}, O{0, -1, 0}, O{1, -1, 0}, O{-1, 0, 0}, O{1, 0, 0},
                          O{-1, 1, 0}, O{0, 1, 0}, O{0, -1, 1}, O{-1, 0, 1}, O{0, 0, 1}));
}

TEST(Totalistic3D, SurvivalComesFirst) {
  std::array<State, 27> cells{1, 1, 1, 1};
  const Neighbourhood around(&cells[13], 3, 9);
  EXPECT_EQ(rules::parse_rule("3D4/5")->next(around), 0);
  EXPECT_EQ(rules::parse_rule("3D5/4")->next(around), 1);
  cells[13] = 1;
  EXPECT_EQ(rules::parse_rule("3D4/5")->next(around), 1);
  EXPECT_EQ(rules::parse_rule("3D5/4")->next(around), 0);
}

}  // namespace
}  // namespace halocell::test
