// Streamed rules on a CPU, on grids too narrow for its vectors, against the reference device.
#include "base/text.hpp"
#include "device/host/host_device.hpp"
#include "rules/catalogue.hpp"
#include "tests/engine/rig.hpp"
#include "tests/support/cell_array.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/looked_up_rule.hpp"

namespace halocell::test {
namespace {

struct NarrowCase {
  const char* name;
  /// Or the states of a LookedUpRule.
  const char* rule;
  const char* boundaries;
  /// Widths are drawn from between these, in multiples of the first. They need few kernels, each a compilation.
  Index grain;
  Index widest;
  Index tallest;
  int vector_bits = 0;
};

constexpr const char* kSquare = "R4,C0,M1,S20..45,B25..38,NM";
constexpr std::array kNarrowCases{
    NarrowCase{"IsingOnWholeWords", "ising", "torus", 32, 288, 300},
    NarrowCase{"IsingOnAnyWidth", "ising", "torus", 2, 330, 300},
    NarrowCase{"IsingInShortVectors", "ising", "torus,dead", 16, 128, 70, 128},
    NarrowCase{"IsingBetweenWalls", "ising", "reflect,dead", 1, 100, 70},
    NarrowCase{"Ising3D", "ising3d", "torus,dead,torus", 32, 64, 14},
    NarrowCase{"ForestFire", "forest-fire", "dead,torus", 1, 140, 40},
    NarrowCase{"DomanyKinzel", "domany-kinzel", "torus", 2, 200, 1},
    NarrowCase{"SquareOnWholeWords", kSquare, "torus", 32, 128, 120},
    NarrowCase{"SquareWithDeadEdges", kSquare, "dead", 1, 130, 120},
    NarrowCase{"LoopedCircle", "R34,C6,M1,S0..1490,B700..1000,NC", "torus", 70, 70, 80},
    NarrowCase{"LookUp", "11", "torus", 16, 64, 30},
    NarrowCase{"Cubes", "3D5..13/8,10,11", "dead,torus,reflect", 1, 40, 16},
};

class NarrowStreams : public ::testing::TestWithParam<NarrowCase> {
 protected:
  static Problem drawn_problem(const RulePointer& rule, Dice& dice) {
    const NarrowCase& chosen = GetParam();
    const auto side = [&](int axis) { return axis < rule->dimensions() ? 2 * dice.between(2, chosen.tallest / 2) : 1; };
    const Point size{chosen.grain * dice.between(1, chosen.widest / chosen.grain), side(kY), side(kZ)};
    Problem problem{rule, size, parse_boundaries(chosen.boundaries, rule->dimensions()), 0, 77};
    // The reference device takes its time over a cell.
    constexpr Index kMostReads = 2'000'000;
    const Index reads = problem.grid().cells() * (2 * rule->reach() + 1) * (2 * rule->reach() + 1);
    std::vector<Replica> replicas(dice.between(1, std::clamp<Index>(kMostReads / reads, 1, 9)), problem.replica(0));
    for (Replica& replica : replicas) replica.seed = dice.between(0, 1000);
    if (replicas.size() > 1) problem.set_replicas(replicas);
    return problem;
  }

  using Result = std::pair<std::vector<Totals>, std::vector<Histogram>>;

  static Result result(const Rig& rig, const Problem& problem, const Layout& layout) {
    const std::unique_ptr<engine::Engine> engine = rig.simulate(problem, layout);
    engine->seed({0.4, 5});
    engine->set_generation((Index{1} << 32) - 2);
    engine->advance(4);
    return {problem.replicas ? engine->replica_totals() : std::vector{engine->totals()}, engine->histogram(true)};
  }
};

INSTANTIATE_TEST_SUITE_P(Cpu, NarrowStreams, ::testing::ValuesIn(kNarrowCases),
                         [](const auto& each) { return std::string(each.param.name); });

TEST_P(NarrowStreams, GiveTheReferenceChecksumsAndBondsAtAnySizeWithAnyReplicasAndBlocks) {
  const std::optional<Index> states = parse_integer(GetParam().rule);
  const RulePointer rule = states ? std::make_shared<LookedUpRule>(*states) : rules::parse_rule(GetParam().rule);
  Dice dice(3);
  for (int draw = 0; draw < (rule->dimensions() == 3 || rule->reach() > 30 ? 2 : 8); ++draw) {
    const Problem problem = drawn_problem(rule, dice);
    const Result wanted = result(Rig(DeviceKind::kReference, 1), problem, {});
    for (const int blocks : {1, 2}) {
      const std::vector<Point> splits = possible_splits(problem, blocks);
      Layout layout{.split = splits[dice.between(0, std::ssize(splits) - 1)], .halo_depth = dice.between(1, 3)};
      if (GetParam().vector_bits > 0 && GetParam().vector_bits < describe_host(DeviceKind::kCpu, 1).vector_bits)
        layout.config = {1, 1, 1, 16, GetParam().vector_bits};
      SCOPED_TRACE(fmt::format("size {}, split {}, depth {}", format_extents(problem.size, kAxes),
                               format_extents(*layout.split, kAxes), *layout.halo_depth));
      EXPECT_EQ(result(Rig(DeviceKind::kCpu, blocks), problem, layout), wanted);
    }
  }
}

}  // namespace
}  // namespace halocell::test
