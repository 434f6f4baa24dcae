// Each kind of streamed rule, and the gases, on blocks of a fast device against one block of the reference device.
#include "base/text.hpp"
#include "rules/catalogue.hpp"
#include "tests/engine/rig.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/looked_up_rule.hpp"

namespace halocell::test {
namespace {

struct Case {
  const char* name;
  /// Or the states of a LookedUpRule.
  const char* rule;
  const char* boundaries;
  Point size;
  Index steps;
  /// On a GPU.
  int words = 1;
  int fused_steps = 1;
  int rows = 4;
};

constexpr std::array kCases{
    Case{"Bosco", "R5,C0,M1,S34..58,B34..45,NM", "torus", {531, 67, 1}, 7, 4},
    Case{"WideSquare", "R37,C0,M0,S0..1490,B700..1100,NM", "dead,torus", {301, 50, 1}, 3, 2},
    Case{"SquareOfSeveralWords", "R70,C0,M0,S0..7950,B3000..4200,NM", "torus,dead", {211, 150, 1}, 2},
    Case{"DecayingDiamond", "R3,C5,M0,S6..11,B0..9,NN", "dead", {131, 45, 1}, 9, 2},
    Case{"Circle", "R9,C0,M1,S0..117,B40..70,NC", "torus", {97, 13, 1}, 5},
    Case{"LoopedCircle", "R34,C6,M1,S0..1490,B700..1000,NC", "torus,dead", {141, 77, 1}, 4},
    Case{"LookUp", "11", "dead", {589, 23, 1}, 5},
    Case{"LookUpOfEightPlanes", "251", "torus", {70, 23, 1}, 4, 2},
    Case{"Wolfram", "W30", "torus", {9001, 1, 1}, 40, 4},
    Case{"Moore3D", "3D5..13/8,10,11", "torus", {70, 13, 11}, 5},
    Case{"Hexahedral3D", "3D2..5/3,4H", "dead,torus,dead", {37, 10, 15}, 5, 2},
    Case{"Fused3D", "3D5..13/8,10,11", "torus", {1001, 23, 19}, 8, 1, 2, 7},
    Case{"Fused3DBetweenDeadEdges", "3D5..13/0,8,10", "dead", {70, 13, 21}, 8, 1, 2, 8},
    Case{"ThreeFusedOfFaces", "3D1..3/2F", "torus,dead,torus", {96, 11, 37}, 8, 1, 3, 3},
    Case{"IsingOfTwoWordsAndABit", "ising", "torus", {66, 10, 1}, 7, 4},
    Case{"ForestFireInWideThreads", "forest-fire", "torus", {287, 31, 1}, 6, 4},
    Case{"Ising", "ising", "torus", {598, 22, 1}, 7, 8},
    Case{"IsingNarrowerThanAWord", "ising", "torus", {6, 10, 1}, 7, 8},
    Case{"IsingOnWholeWords", "ising", "torus", {64, 10, 1}, 7, 4},
    Case{"IsingWrappedInTheKernel", "ising", "torus", {608, 60, 1}, 7, 8},
    Case{"OneWordWrappedInTheKernel", "R7,C0,M0,S0..92,B50..88,NM", "torus,dead", {32, 90, 1}, 5, 2},
    Case{"CubesWrappedInTheKernel", "3D5..13/8,10,11", "torus", {96, 13, 23}, 5, 2},
    Case{"IsingWithDeadEdges", "ising", "dead", {77, 21, 1}, 7, 2},
    Case{"Ising3D", "ising3d", "torus,dead,torus", {38, 9, 10}, 4},
    Case{"DomanyKinzel", "domany-kinzel", "torus", {3001, 1, 1}, 40},
    Case{"ForestFire", "forest-fire", "torus", {1001, 151, 1}, 6},
    Case{"Hpp", "hpp", "torus,dead", {131, 29, 1}, 19},
    Case{"Fhp", "fhp", "torus", {131, 29, 1}, 11},
};

class Streamed : public ::testing::TestWithParam<std::tuple<DeviceKind, Case>> {
 protected:
  void SetUp() override {
    if (kind() == DeviceKind::kCuda) {
      SKIP_WITHOUT_GPU();
    }
  }

  static DeviceKind kind() { return std::get<0>(GetParam()); }
  static Case chosen() { return std::get<1>(GetParam()); }

  static Problem problem() {
    const std::optional<Index> states = parse_integer(chosen().rule);
    const RulePointer rule = states ? std::make_shared<LookedUpRule>(*states) : rules::parse_rule(chosen().rule);
    return {rule, chosen().size, parse_boundaries(chosen().boundaries, rule->dimensions()), 0, 77};
  }

  static Totals result(const Rig& rig, const Layout& layout) {
    const std::unique_ptr<engine::Engine> engine = rig.simulate(problem(), layout);
    engine->seed({0.4, 5});
    engine->set_generation((Index{1} << 32) - 2);
    engine->advance(1);
    engine->advance(chosen().steps - 1);
    return engine->totals();
  }

  static Layout layout_of(const Point& split, Index depth) {
    Layout layout{.split = split, .halo_depth = depth};
    if (kind() == DeviceKind::kCuda && problem().rule->lowering().program()) {
      layout.config = {chosen().words, chosen().fused_steps, problem().dimensions() == 3 ? chosen().rows : 1, 128};
    }
    return layout;
  }
};

std::string case_name(const ::testing::TestParamInfo<Streamed::ParamType>& info) {
  return std::get<1>(info.param).name;
}
INSTANTIATE_TEST_SUITE_P(Cpu, Streamed,
                         ::testing::Combine(::testing::Values(DeviceKind::kCpu), ::testing::ValuesIn(kCases)),
                         case_name);
INSTANTIATE_TEST_SUITE_P(Gpu, Streamed,
                         ::testing::Combine(::testing::Values(DeviceKind::kCuda), ::testing::ValuesIn(kCases)),
                         case_name);

TEST_P(Streamed, GivesTheReferenceChecksumOnAnyBlocksAtTwoDepths) {
  const Totals wanted = result(Rig(DeviceKind::kReference, 1), {});
  ASSERT_GT(wanted.population, 0);
  ASSERT_LT(wanted.population, problem().grid().cells());
  for (const int blocks : {1, 2, 3, 8}) {
    const Rig rig(kind(), blocks);
    const std::vector<Point> splits = possible_splits(problem(), blocks);
    for (const Index depth : {1, 3}) {
      const Point split = splits[depth == 1 ? splits.size() / 2 : 0];
      SCOPED_TRACE(fmt::format("split {}, depth {}", format_extents(split, 3), depth));
      EXPECT_EQ(result(rig, layout_of(split, depth)), wanted);
    }
  }
}

}  // namespace
}  // namespace halocell::test
