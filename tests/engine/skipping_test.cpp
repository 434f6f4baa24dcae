// Skipping what is quiet changes no cell.
#include "plan/quietness.hpp"
#include "tests/engine/quiet_twins.hpp"
#include "tests/support/expect.hpp"

namespace halocell::test {
namespace {

using engine::Skips;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

class Skipping : public ::testing::TestWithParam<std::tuple<DeviceKind, QuietCase>> {
 protected:
  void SetUp() override {
    if (std::get<0>(GetParam()) == DeviceKind::kCuda) {
      SKIP_WITHOUT_GPU();
    }
  }

  static void expect_same_for(std::uint64_t first_seed, std::uint64_t end) {
    const auto& [kind, chosen] = GetParam();
    for (const int slices : {1, 4}) {
      const Rig rig(kind, slices);
      double skipped = 0;
      for (std::uint64_t seed = first_seed; seed < end; ++seed)
        skipped += expect_same_when_skipping(rig, chosen, seed + slices);
      EXPECT_GT(skipped, 0) << slices << " slices";
    }
  }
};
using LongSkipping = Skipping;

TEST_P(Skipping, ChangesNoCell) { expect_same_for(0, 3); }
TEST_P(LongSkipping, ChangesNoCell) { expect_same_for(10, 50); }

auto quiet_cases_on(DeviceKind kind) {
  return ::testing::Combine(::testing::Values(kind), ::testing::ValuesIn(quiet_cases()));
}
std::string quiet_case_name(const ::testing::TestParamInfo<Skipping::ParamType>& info) {
  return std::get<1>(info.param).name;
}
INSTANTIATE_TEST_SUITE_P(Cpu, Skipping, quiet_cases_on(DeviceKind::kCpu), quiet_case_name);
INSTANTIATE_TEST_SUITE_P(Gpu, Skipping, quiet_cases_on(DeviceKind::kCuda), quiet_case_name);
INSTANTIATE_TEST_SUITE_P(LongCpu, LongSkipping, quiet_cases_on(DeviceKind::kCpu), quiet_case_name);

double share_skipped(double density, Index steps) {
  const Rig rig(DeviceKind::kCpu, 2);
  const Problem problem{quiet_rule("Life"), {8200, 1500, 1}, all_axes(Boundary::kTorus), steps};
  const QuietTwins twins(rig, problem, {}, Skips::kWherePaying, density);
  std::mt19937_64 dice(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed)
  twins.spark(Box::rectangle(4080, 730, 40, 40), 1, dice);
  twins.advance(steps);
  return twins.skipping().skipped_updates() / real(problem.grid().cells() * steps);
}

TEST(SkippingByDefault, LeavesOutMostOfASparseGridAndNoneOfADenseOne) {
  EXPECT_GT(share_skipped(0, 600), 0.9);
  EXPECT_EQ(share_skipped(0.4, 600), 0);
}

TEST(SkippingByDefault, LeavesOutBlinkersAndReplicasThatHaveEnded) {
  const Rig rig(DeviceKind::kCpu, 1);
  const QuietTwins blinkers(rig, {quiet_rule("Life"), {700, 300, 1}}, {.halo_depth = 4}, Skips::kEagerly);
  Tile tile(Box::of_size({700, 300, 1}), 1);
  for_each_point(Box::of_size({70, 30, 1}), [&](const Point& each) { tile.fill(each * 10, 3, 1); });
  blinkers.each([&](engine::Engine& engine) { engine.write(tile); });
  blinkers.advance(21);
  EXPECT_EQ(blinkers.skipping().skipped_updates(), 700 * 300 * 20);

  Problem magnets{quiet_rule("ising"), {38, 22, 1}};
  magnets.set_replicas(std::vector<Replica>(9, {magnets.rule}));
  const QuietTwins twins(rig, magnets, {}, Skips::kEagerly, 0.5);
  for (const Index z : {0, 1, 2, 3, 5, 6, 7, 8})
    twins.each([&](engine::Engine& engine) { engine.hold(magnets.replica_box(z)); });
  twins.advance(10);
  EXPECT_EQ(twins.skipping().skipped_updates(), 38 * 22 * 8 * 10);
}

TEST(SkippingByDefault, FollowsGlidersRoundATorusAndIntoEachOther) {
  for (const Index width : {2048, 2100}) {
    const Rig rig(DeviceKind::kCpu, width == 2048 ? 1 : 2);
    const QuietTwins twins(rig, {quiet_rule("Life"), {width, 1300, 1}, all_axes(Boundary::kTorus), 6000}, {},
                           Skips::kWherePaying);
    std::mt19937_64 dice(width);
    for (Index i = 0; i < 12; ++i) twins.spark(Box::rectangle(170 * i, 107 * (5 * i % 12), 14, 14), 1, dice);
    for (const Index generations : {2000, 1999, 2, 1999}) twins.advance(generations);
    EXPECT_GT(twins.skipping().skipped_updates(), 0.7 * real(width * 1300 * 6000));
  }
}

TEST(SkippingByDefault, WakesAtAChangeOfParameters) {
  const Rig rig(DeviceKind::kCpu, 2);
  Problem problem{quiet_rule("forest-fire", {{"growth", 0}, {"lightning", 0}}), {700, 300, 1}};
  const QuietTwins twins(rig, problem, {}, Skips::kEagerly, 0.6);
  twins.advance(9);
  const double skipped = twins.skipping().skipped_updates();
  EXPECT_GT(skipped, 700 * 300 * 8);
  problem.rule = quiet_rule("forest-fire", {{"growth", 0}, {"lightning", 0.001}});
  twins.each([&](engine::Engine& engine) { engine.take_parameters(problem); });
  twins.advance(9);
  EXPECT_EQ(twins.skipping().skipped_updates(), skipped);
}

Quietness quietness_under(const char* rule, const char* boundaries = "torus", std::vector<Schedule> schedules = {}) {
  return quietness_of(
      {.rule = quiet_rule(rule), .boundaries = parse_boundaries(boundaries, 2), .schedules = std::move(schedules)});
}

TEST(Quietness, ComesOfWhatARuleReads) {
  EXPECT_EQ(quietness_under("heat").period, 1);
  EXPECT_EQ(quietness_under("critters").period, 2);
  EXPECT_EQ(quietness_under("\nFIELD(int, s); UPDATE { cell.s = at(generation % 2, 0).s; }").period, 2);
  EXPECT_EQ(quietness_under("\nFIELD(int, s); UPDATE { cell.s = at(generation % 3 - 1, 0).s; }").period, std::nullopt);
  EXPECT_EQ(quietness_under("heat", "torus", {{"diffusivity", {{0, 0}, {9, 0.2}}}}).period, std::nullopt);
  EXPECT_EQ(quietness_under("ising").period, std::nullopt);
}

TEST(Quietness, HasCalmValuesOnlyWhereNoDrawOrTimeCanChangeACell) {
  constexpr const char* kEpidemic = R"(
FIELD(uint8_t, s, 0, 2);
PARAMETER(double, visitors, 0);
UPDATE {
  const int ill = sum_over(box(1), [](Cell each) { return each.s == 1; });
  if (cell.s == 0 ? chance(1 - pow(0.7, ill) + visitors) : cell.s == 1 && chance(0.1)) ++cell.s;
})";
  EXPECT_THAT(quietness_under(kEpidemic, "dead").calm_values, UnorderedElementsAre(0, 2));
  EXPECT_THAT(quietness_under(kEpidemic, "fixed:1").calm_values, IsEmpty());
  EXPECT_THAT(quietness_under(kEpidemic, "torus", {{"visitors", {{0, 0}, {9, 0.2}}}}).calm_values,
              UnorderedElementsAre(2));
  EXPECT_THAT(quietness_under("ising").calm_values, IsEmpty());
  EXPECT_THAT(quietness_under("forest-fire").calm_values, IsEmpty());
  EXPECT_THAT(quietness_under("\nFIELD(bool, s); UPDATE { cell.s |= generation == 99; }").calm_values,
              UnorderedElementsAre(1));
  EXPECT_THAT(quietness_under("\nFIELD(bool, s); FIELD(int, n); UPDATE { cell.n += chance(0.1); }").calm_values,
              IsEmpty());
  EXPECT_THAT(quietness_under("\nFIELD(bool, s); UPDATE { if (chance(0.1)) fail(\"no\"); }").calm_values, IsEmpty());
}

}  // namespace
}  // namespace halocell::test
