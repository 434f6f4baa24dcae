// Compiled kernels against the reference device, for each family of rule strings.
#include "rules/catalogue.hpp"
#include "tests/engine/rig.hpp"
#include "tests/support/expect.hpp"

namespace halocell::test {
namespace {

class RuleFamilies : public ::testing::TestWithParam<DeviceKind> {
 protected:
  void SetUp() override {
    if (GetParam() == DeviceKind::kCuda) {
      SKIP_WITHOUT_GPU();
    }
  }

  /// A soup has only states 0 and 1, so the run lasts until the last state has come and gone.
  static void expect_reference_totals(std::string_view rule, std::string_view boundaries) {
    const Problem problem{rules::parse_rule(rule), {333, 41, 1}, parse_boundaries(boundaries, 2)};
    const auto totals_on = [&](DeviceKind kind) {
      const Rig rig(kind, 1);
      const auto engine = rig.simulate(problem, {});
      engine->seed({0.35, 5});
      engine->advance(problem.rule->states() + 14);
      return engine->totals();
    };
    const Totals wanted = totals_on(DeviceKind::kReference);
    EXPECT_GT(wanted.population, 0) << rule;
    EXPECT_EQ(totals_on(GetParam()), wanted) << rule;
  }

  /// From patches of all the rule's states in empty space, on four blocks that skip what is quiet, and on four that do
  /// not.
  static void expect_reference_totals_from_patches(std::string_view rule, std::string_view boundaries) {
    const Problem problem{rules::parse_rule(rule), {902, 210, 1}, parse_boundaries(boundaries, 2)};
    const int states = problem.rule->states();
    CellArray start(problem.grid());
    Dice dice(7);
    for (const Point& corner : {Point{0, 0, 0}, {201, 50, 0}, {290, 61, 0}, {440, 93, 0}, {878, 186, 0}}) {
      for_each_cell(Box::rectangle(corner[kX], corner[kY], 24, 24), [&](Index x, Index y) {
        start.set(x, y, static_cast<State>(dice.between(0, dice.coin() ? states - 1 : 1)));
      });
    }
    const auto totals_on = [&](const Rig& rig, const Layout& layout, engine::Skips skips) {
      const auto engine = rig.simulate(problem, layout, true, skips);
      engine->write(start.tile(problem.grid(), problem.rule->planes()));
      engine->advance(9);
      return engine->totals();
    };
    const Totals wanted = totals_on(Rig(DeviceKind::kReference, 1), {}, engine::Skips::kNever);
    EXPECT_GT(wanted.population, 0) << rule;
    for (const engine::Skips skips : {engine::Skips::kNever, engine::Skips::kEagerly})
      EXPECT_EQ(totals_on(Rig(GetParam(), 4), {.blocks = 4, .split = Point{2, 2, 1}, .halo_depth = 2}, skips), wanted)
          << rule;
  }
};

INSTANTIATE_TEST_SUITE_P(Cpu, RuleFamilies, ::testing::Values(DeviceKind::kCpu));
INSTANTIATE_TEST_SUITE_P(Gpu, RuleFamilies, ::testing::Values(DeviceKind::kCuda));

TEST_P(RuleFamilies, HenselRulesGiveTheReferenceCells) {
  expect_reference_totals("B2-a/S12", "torus");
  expect_reference_totals("B01e2kn3-ajr4itw5cq6a/S1c2-ak3ny4-ekqz5j7e", "dead");
}

TEST_P(RuleFamilies, MapRulesGiveTheReferenceCells) {
  expect_reference_totals("MAPq8Zk3Jd0+Lw7RbT1xVn/5GhYc2MfA9sEuP4oKi6WzDjXl0Ny7BtQe3HrUa8mCg1SvFp5IdO2wLk9ZxJ4bRn6Tg",
                          "torus,dead");
  expect_reference_totals("MAPN7cXeQ", "torus");
}

TEST_P(RuleFamilies, GenerationsRulesGiveTheReferenceCells) {
  expect_reference_totals("/2/3", "torus");
  expect_reference_totals("2-a34q/02ik3/6", "dead");
  expect_reference_totals("12/013/200H", "dead,torus");
}

TEST_P(RuleFamilies, HrotRulesGiveTheReferenceCells) {
  expect_reference_totals_from_patches("R3,C0,S10-14,16,B11-13,15,NH", "torus");
  expect_reference_totals_from_patches("R3,C4,S4-9,B5-6,NB", "dead");
  expect_reference_totals_from_patches("R2,C3,S60-110,B40-70,NW12A40B32170013579B2461203,123", "dead,torus");
}

TEST_P(RuleFamilies, TriangularRulesGiveTheReferenceCells) {
  expect_reference_totals_from_patches("R2,C0,S10-17,B11-15,NL", "torus");
  expect_reference_totals_from_patches("R1,C0,S1-2,B2,N@5EL", "torus,dead");
}

TEST_P(RuleFamilies, HistorySuperAndInvestigatorGiveTheReferenceCells) {
  expect_reference_totals_from_patches("LifeHistory", "torus");
  expect_reference_totals_from_patches("B2o3/S2m34HSuper", "dead");
  expect_reference_totals_from_patches("B2-a/S12Investigator", "dead,torus");
}

TEST_P(RuleFamilies, VonNeumannsRulesGiveTheReferenceCells) {
  expect_reference_totals_from_patches("Hutton32", "torus");
}

}  // namespace
}  // namespace halocell::test
