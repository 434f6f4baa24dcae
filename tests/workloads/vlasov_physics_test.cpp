// Holds star clusters against known steady states, conservation, the order of the scheme, and a naive copy of it.
#include "tests/support/scratch_files.hpp"
#include "tests/workloads/naive_cluster.hpp"
#include "workloads/vlasov/doubts.hpp"

namespace halocell::test {
namespace {

using workloads::vlasov::mass_drift;
using workloads::vlasov::SteadyState;

// The values are from an adaptive integration of the eighth order, to a tolerance of 1e-11.
TEST(SteadyStates, HaveTheirKnownMassesAndRadii) {
  const auto expect_state = [](const SteadyState& state, const api::VlasovSteadyState& known) {
    using State = api::VlasovSteadyState;
    for (const auto value :
         {&State::adm_mass, &State::rest_mass, &State::radius, &State::max_compactness, &State::central_redshift})
      EXPECT_NEAR(state.summary().*value / known.*value, 1, 1e-6) << "of radius " << known.radius;
  };
  expect_state({0.2, {}}, {0.1138398, 0.1174483, 2.027076, 0.1926029, 0.2963745});
  expect_state({0.6, {}}, {0.06778533, 0.06925294, 0.8634818, 0.3763402, 0.9845594});
  expect_state({0.1, 1}, {0.1237877, 0.1262635, 3.631859, 0.1102743, 0.1448816});
}

TEST(SteadyStates, KingsBindingEnergyPeaksWhereInstabilityBegins) {
  const auto binding = [](double y0) {
    const api::VlasovSteadyState state = SteadyState(y0, {}).summary();
    return 1 - state.adm_mass / state.rest_mass;
  };
  EXPECT_GT(binding(0.334), binding(0.333));
  EXPECT_GT(binding(0.334), binding(0.335));
}

TEST(SteadyStates, RefuseOneThatHasNoSurface) {
  EXPECT_THAT([] { SteadyState(0.3, 3.5); }, is_refused_with("no surface"));
}

using ClusterPhysics = ClusterOnEachBackend;
INSTANTIATE_TEST_SUITE_P(Cpu, ClusterPhysics, ::testing::Values(api::Backend::kCpu));
INSTANTIATE_TEST_SUITE_P(Gpu, ClusterPhysics, ::testing::Values(api::Backend::kCuda));

TEST_P(ClusterPhysics, FollowsTheNaiveScheme) {
  const Particles start = cloud(3000, 1);
  for (const auto& [cells, dt] : {std::pair{1, 0.01}, {83, 0.012}, {2500, 0.0004}}) {
    constexpr int kSteps = 30;
    const api::VlasovResult got = api::vlasov(spec_of({.array = start}, cells, kCloudRmax, dt, kSteps));
    NaiveCluster naive(start, cells, kCloudRmax, dt);
    for (int step = 0; step < kSteps; ++step) naive.step();
    double error = std::abs(got.history.back().adm_mass - naive.adm_mass) +
                   std::abs(got.history.back().max_compactness - naive.max_compactness);
    for (std::size_t i = 0; i < start.size(); ++i)
      error +=
          std::abs(got.particles.at(i).r - naive.particles[i].r) + std::abs(got.particles[i].w - naive.particles[i].w);
    for (int k = 0; k <= cells; ++k)
      error += std::abs(got.fields.at(k).mass - naive.fields[k].mass) +
               std::abs(got.fields[k].lapse - naive.fields[k].lapse);
    EXPECT_LT(error, 1e-9) << cells << " cells";
  }
}

TEST_P(ClusterPhysics, ASteadyStateStays) {
  const api::VlasovResult result = api::vlasov(spec_of(king(0.2, 30000, 0), 128, 3, 0.02, 300));
  ASSERT_EQ(result.history.size(), 301);
  for (const api::VlasovRow& row : result.history) {
    ASSERT_NEAR(row.adm_mass / result.steady->adm_mass, 1, 1e-4);
    ASSERT_NEAR(row.central_lapse * (1 + result.steady->central_redshift), 1, 4e-3);
    ASSERT_NEAR(row.max_compactness / result.steady->max_compactness, 1, 1e-2);
  }
}

TEST_P(ClusterPhysics, AKickedStableClusterOscillatesAndKeepsItsMass) {
  const api::VlasovResult result = api::vlasov(spec_of(king(0.2, 20000, -0.02), 256, 4, 0.02, 1200));
  const auto [lowest, highest] = std::ranges::minmax(result.history, {}, &api::VlasovRow::central_lapse);
  EXPECT_FALSE(result.collapsed);
  EXPECT_NEAR(lowest.central_lapse, 0.7607, 2e-3);
  EXPECT_NEAR(highest.central_lapse, 0.7802, 2e-3);
  EXPECT_LT(mass_drift(result.history), 5e-6);
}

TEST_P(ClusterPhysics, AnUnstableClusterCollapses) {
  const api::VlasovResult result = api::vlasov(spec_of(king(0.6, 50000, -0.02), 512, 2, 0.0025, 2500));
  EXPECT_TRUE(result.collapsed);
  EXPECT_FALSE(result.failure);
  EXPECT_NEAR(result.history.size() - 1.0, 1694, 2);
  EXPECT_NEAR(result.history.back().max_compactness, 0.79, 0.005);
  EXPECT_LT(result.history.back().central_lapse, 0.05);
  EXPECT_GE(result.history.end()[-2].central_lapse, 0.05);
  EXPECT_LT(mass_drift(result.history), 2e-4);
}

TEST_P(ClusterPhysics, IsOfSecondOrderInTime) {
  std::vector<double> gaps;
  Particles coarser;
  for (const int steps : {20, 40, 80, 160}) {
    const Particles ends = api::vlasov(spec_of(king(0.3, 20000, -0.2), 32, 3, 1.0 / steps, steps)).particles;
    if (!coarser.empty()) gaps.push_back(0);
    for (std::size_t i = 0; i < coarser.size(); ++i) gaps.back() += std::abs(ends[i].r - coarser[i].r);
    coarser = ends;
  }
  EXPECT_NEAR(std::log2(gaps[0] / gaps[1]), 2, 0.15);
  EXPECT_NEAR(std::log2(gaps[1] / gaps[2]), 2, 0.15);
}

TEST_P(ClusterPhysics, HalvingTheCellsAndTheStepQuartersTheDriftOfMass) {
  const auto drift = [](int cells) {
    return mass_drift(api::vlasov(spec_of(king(0.3, 300 * cells, -0.2), cells, 3, 1.6 / cells, 2 * cells)).history);
  };
  EXPECT_NEAR(std::log2(drift(64) / drift(128)), 2, 0.3);
}

TEST_P(ClusterPhysics, AParticleThatLandsOnTheCentreComesOutAgain) {
  // It is massless, with a speed of 0.6, so half a step takes it exactly to r = 0.
  const Particles start{{0.375, -0.75, 0, 0}};
  const api::VlasovParticle end = api::vlasov(spec_of({.array = start}, 4, 4, 1.25, 1)).particles.at(0);
  EXPECT_DOUBLE_EQ(end.r, 0.375);
  EXPECT_DOUBLE_EQ(end.w, 0.75);
}

TEST_P(ClusterPhysics, ATrappedSurfaceEndsTheRunWithTheLastValidFields) {
  // Only steps that are far too long get there before the lapse stops them.
  const Particles shell(500, {3, -5, 0, 4e-5});
  const ScratchFiles files;
  api::VlasovSpec spec = spec_of({.array = shell}, 64, 4, 0.85, 50);
  spec.stop_lapse = 0;
  spec.outputs.checkpoint = {.path = files / "star.h5", .resume = true};
  const api::VlasovResult result = api::vlasov(spec);
  ASSERT_TRUE(result.collapsed);
  EXPECT_THAT(result.json, ::testing::HasSubstr("trapped surface"));
  EXPECT_EQ(api::vlasov(spec).checksum, result.checksum) << "it does not go on from its checkpoint";
  spec.outputs.checkpoint = {};
  spec.steps = std::ssize(result.history) - 1;
  const api::VlasovResult before = api::vlasov(spec);
  EXPECT_FALSE(before.collapsed);
  EXPECT_EQ(before.history, result.history);
  EXPECT_EQ(before.fields, result.fields);
}

TEST_P(ClusterPhysics, SumsThatWouldWrapAroundAreStillATrappedSurface) {
  // A unit is 2^-56 here. All lie on one node, and add up to 2^64 units, which would leave 0.
  for (const int count : {1, 64, 1 << 16}) {
    for (const int slices : {1, 16}) {
      const Particles heavy(count, {1, 0, 0, 256.0 / count});
      api::VlasovSpec spec = spec_of({.array = heavy}, 4, 4, 0.1, 1);
      spec.layout.slices = slices;
      EXPECT_THAT([&] { api::vlasov(spec); }, is_bad_input_with("trapped surface")) << count << " on " << slices;
    }
  }
}

TEST_P(ClusterPhysics, OneHeavyParticleAmongLightOnesIsCountedInFull) {
  Particles start = cloud(5000, 2);
  start[77] = {2.5, -0.1, 0.3, 0.2};
  const api::VlasovResult got = api::vlasov(spec_of({.array = start}, 40, kCloudRmax, 0.01, 1));
  NaiveCluster naive(start, 40, kCloudRmax, 0.01);
  naive.step();
  EXPECT_NEAR(got.history.back().adm_mass, naive.adm_mass, 1e-13);
  EXPECT_NEAR(got.particles.at(77).w, naive.particles[77].w, 1e-13);
}

}  // namespace
}  // namespace halocell::test
