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

}  // namespace
}  // namespace halocell::test
