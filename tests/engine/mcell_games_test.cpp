// MCell's weighted and cyclic games on each device, in several blocks, against plain loops.
#include "rules/catalogue.hpp"
#include "tests/engine/rig.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/naive_mcell_rule.hpp"

namespace halocell::test {
namespace {

class McellGames : public ::testing::TestWithParam<DeviceKind> {
 protected:
  void SetUp() override {
    if (GetParam() == DeviceKind::kCuda) {
      SKIP_WITHOUT_GPU();
    }
  }

  void expect_naive_cells(const NaiveMcellRule& naive) {
    SCOPED_TRACE(naive.name);
    const bool wraps = dice.coin();
    const Problem problem{rules::parse_rule(naive.name),
                          {dice.between(66, 90), dice.between(21, 26), 1},
                          all_axes(wraps ? Boundary::kTorus : Boundary::kDead)};
    EXPECT_EQ(problem.rule->name(), naive.name);
    const Rig rig(GetParam(), 2);
    const auto engine = rig.simulate(problem, {.split = rig.splits()[dice.between(0, 1)], .halo_depth = 2});
    const CellArray start = CellArray::random(problem.grid(), naive.states, dice);
    engine->write(start.tile(problem.grid(), problem.rule->planes()));
    engine->advance(3);
    const CellArray expected = naive.stepped(naive.stepped(naive.stepped(start, wraps), wraps), wraps);
    EXPECT_NE(expected, start);
    expect_cells(*engine, expected);
  }

  Dice dice{24};
};

INSTANTIATE_TEST_SUITE_P(Reference, McellGames, ::testing::Values(DeviceKind::kReference));
INSTANTIATE_TEST_SUITE_P(Cpu, McellGames, ::testing::Values(DeviceKind::kCpu));
INSTANTIATE_TEST_SUITE_P(Gpu, McellGames, ::testing::Values(DeviceKind::kCuda));

TEST_P(McellGames, WeightedLifeFollowsItsDefinition) {
  for (const int states : {2, 5}) expect_naive_cells(random_weighted_life(states, dice));
}

TEST_P(McellGames, WeightedGenerationsFollowsItsDefinition) {
  for (const int states : {3, 16}) expect_naive_cells(random_weighted_generations(states, dice));
}

TEST_P(McellGames, CyclicRulesFollowTheirDefinition) {
  expect_naive_cells(naive_cyclic(1, 1, 14, 'N', false));
  expect_naive_cells(naive_cyclic(2, 3, 8, 'M', false));
  expect_naive_cells(naive_cyclic(5, 20, 3, 'N', false));
  expect_naive_cells(naive_cyclic(3, 8, 6, 'M', true));
}

}  // namespace
}  // namespace halocell::test
