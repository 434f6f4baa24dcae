// Replicas on blocks of a fast device, each against a run of its own on the reference device.
#include "rules/catalogue.hpp"
#include "tests/engine/rig.hpp"
#include "tests/support/expect.hpp"

namespace halocell::test {
namespace {

struct ReplicaCase {
  const char* name;
  const char* rule;
  const char* boundaries;
  Point size;
  /// Falls from one replica to the next.
  const char* parameter = nullptr;
  double first_value = 1;
  /// Of the fused kernel on a GPU.
  int interleave = 0;
};

constexpr Index kReplicas = 5;
constexpr Index kSteps = 11;
constexpr std::array kReplicaCases{
    ReplicaCase{"Life", "Life", "torus", {70, 45, 1}},
    ReplicaCase{"LifeWithDeadEdges", "Life", "dead", {261, 23, 1}, nullptr, 1, 4},
    ReplicaCase{"Hpp", "hpp", "torus,dead", {131, 29, 1}},
    ReplicaCase{"Wolfram", "W30", "torus", {301, 1, 1}},
    ReplicaCase{"Ising", "ising", "torus", {38, 22, 1}, "temperature", 3},
    ReplicaCase{"IsingWithDeadEdges", "ising", "dead", {77, 21, 1}, "temperature", 3},
    ReplicaCase{"DomanyKinzel", "domany-kinzel", "torus", {1001, 1, 1}, "p1"},
    ReplicaCase{"ForestFire", "forest-fire", "torus", {67, 31, 1}, "growth"},
    ReplicaCase{"Fhp", "fhp", "torus", {45, 29, 1}},
};

/// Of the soup, whose ghost cells are stale, and of the last generation.
struct Seen {
  std::vector<Histogram> first;
  std::vector<Histogram> last;
  std::vector<Totals> all_totals;
};

Seen seen(const Rig& rig, const Problem& problem, const Layout& layout) {
  const std::unique_ptr<engine::Engine> engine = rig.simulate(problem, layout);
  engine->seed({0.4, problem.seed});
  std::vector<Histogram> first = engine->histogram(true);
  engine->advance(kSteps);
  return {std::move(first), engine->histogram(true), engine->replica_totals()};
}

class Replicas : public ::testing::TestWithParam<std::tuple<DeviceKind, ReplicaCase>> {
 protected:
  void SetUp() override {
    if (kind() == DeviceKind::kCuda) {
      SKIP_WITHOUT_GPU();
    }
  }

  static DeviceKind kind() { return std::get<0>(GetParam()); }
  static ReplicaCase chosen() { return std::get<1>(GetParam()); }

  static Problem alone(Index z) {
    Parameters values;
    if (chosen().parameter != nullptr)
      values.push_back({chosen().parameter, chosen().first_value - 0.125 * static_cast<double>(z)});
    const RulePointer rule = rules::find_rule(chosen().rule, {.parameters = values});
    return {rule, chosen().size, parse_boundaries(chosen().boundaries, rule->dimensions()), 0,
            static_cast<std::uint64_t>(7 + z)};
  }
};

std::string replica_case_name(const ::testing::TestParamInfo<Replicas::ParamType>& info) {
  return std::get<1>(info.param).name;
}
INSTANTIATE_TEST_SUITE_P(Cpu, Replicas,
                         ::testing::Combine(::testing::Values(DeviceKind::kCpu), ::testing::ValuesIn(kReplicaCases)),
                         replica_case_name);
INSTANTIATE_TEST_SUITE_P(Gpu, Replicas,
                         ::testing::Combine(::testing::Values(DeviceKind::kCuda), ::testing::ValuesIn(kReplicaCases)),
                         replica_case_name);

TEST_P(Replicas, EachGivesWhatItWouldAloneOnAnyBlocks) {
  Seen wanted;
  std::vector<Replica> replicas;
  for (Index z = 0; z < kReplicas; ++z) {
    const Seen own = seen(Rig(DeviceKind::kReference, 1), alone(z), {});
    wanted.first.push_back(own.first.front());
    wanted.last.push_back(own.last.front());
    wanted.all_totals.push_back(own.all_totals.front());
    replicas.push_back(alone(z).replica(0));
  }
  ASSERT_NE(wanted.all_totals.front(), wanted.all_totals.back());
  Problem problem = alone(0);
  problem.set_replicas(replicas);
  EXPECT_EQ(choose_split(problem, {.blocks = 3}), (Point{1, 1, 3}));
  const Index down = problem.dimensions();
  for (const Point& split : {Point{1, 1, 1}, Point{1, 1, 3}, Point{2, down, 2}}) {
    SCOPED_TRACE(format_split(split, problem));
    Layout layout{.split = split, .halo_depth = split[kX] == 1 ? 8 : 2};
    if (kind() == DeviceKind::kCuda && chosen().interleave > 0) layout.config = {chosen().interleave, 4, 4, 128};
    const Seen found = seen(Rig(kind(), static_cast<int>(Box::of_size(split).cells())), problem, layout);
    EXPECT_EQ(found.all_totals, wanted.all_totals);
    EXPECT_EQ(found.first, wanted.first);
    EXPECT_EQ(found.last, wanted.last);
  }
}

}  // namespace
}  // namespace halocell::test
