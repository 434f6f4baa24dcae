// The arithmetic of a star cluster's forecast, from timings that the tests make up.
#include <nlohmann/json.hpp>

#include "model/presets.hpp"
#include "tests/support/scratch_files.hpp"
#include "tests/workloads/clusters.hpp"
#include "workloads/vlasov/timings.hpp"

namespace halocell::test {
namespace {

namespace cluster = workloads::vlasov;

class ClusterForecast : public ::testing::Test {
 protected:
  /// A step takes 1 ms for a million particles, and a microsecond more for each cell. A sort takes 50 times as long.
  void tune(const std::string& device) const {
    const cluster::Timings timings{.device = {DeviceKind::kCuda, device, gpu_.processors},
                                   .config = {{256, 3}, 4096, 100},
                                   .step_seconds = {{{1e6, 1e-3}, {2e6, 2e-3}}},
                                   .sort_seconds = {{{1e6, 0.05}, {2e6, 0.1}}},
                                   .grid_seconds = {{{1024, 1e-3}, {2024, 2e-3}}}};
    cluster::kTunedClusters.keep(cluster::class_of(timings), cluster::to_json(timings));
  }

  /// A step is half a cell, so it sorts after every 200.
  static api::VlasovPredictionSpec spec_of(std::int64_t particles, int cells) {
    return {.run = {.start = {.particles = particles},
                    .cells = cells,
                    .rmax = 4,
                    .dt = 2.0 / cells,
                    .steps = 1000,
                    .layout = {.machine = "h100-infiniband"}}};
  }

  DeviceDescription gpu_ = model::machine_preset("h100-infiniband")->device;
  ScratchFiles files_;
  VariableOverride cache_{"HALOCELL_CACHE", files_ / "cache"};
};

TEST_F(ClusterForecast, AddsUpStepsCellsAndSorts) {
  tune(gpu_.name);
  const api::VlasovForecast row = api::predict_vlasov(spec_of(10'000'000, 3024)).rows.at(0);
  EXPECT_NEAR(row.step_seconds, 1000 * (0.01 + 0.002) + 4 * 0.5, 1e-6);
  EXPECT_GT(row.total_seconds, row.step_seconds);
  EXPECT_EQ(row.grade, "calibrated");
}

TEST_F(ClusterForecast, SharesTheParticlesAndAddsTheirSum) {
  tune(gpu_.name);
  api::VlasovPredictionSpec spec = spec_of(4'000'000'000, 1024);
  spec.nodes = {1, 64};
  spec.gpus_per_node = 1;
  const std::vector<api::VlasovForecast> rows = api::predict_vlasov(spec).rows;
  EXPECT_FALSE(rows.at(0).fits);
  EXPECT_TRUE(rows.at(1).fits);
  EXPECT_GT(rows[1].step_seconds, rows[0].step_seconds / 64);
  EXPECT_LT(rows[1].step_seconds, rows[0].step_seconds / 55);
  EXPECT_THAT(rows[1].unmeasured, ::testing::ElementsAre("the sum over the devices"));
}

TEST_F(ClusterForecast, TakesNoOtherDevicesTimingsButThoseBuiltIn) {
  const double untuned = api::predict_vlasov(spec_of(10'000'000, 1024)).rows.at(0).step_seconds;
  tune("another GPU");
  EXPECT_EQ(api::predict_vlasov(spec_of(10'000'000, 1024)).rows.at(0).step_seconds, untuned);
  EXPECT_GT(untuned, 0);
}

TEST_F(ClusterForecast, HasBuiltInTimingsOfEachDefaultConfig) {
  Reporter silent;
  for (const DeviceKind kind : {DeviceKind::kCuda, DeviceKind::kCpu}) {
    for (std::size_t variant = 0; variant < cluster::kVariantNames.size(); ++variant) {
      const DeviceDescription unknown{.kind = kind, .name = "unknown"};
      const cluster::Timings timings = cluster::timings_for(unknown, static_cast<cluster::Variant>(variant), silent);
      EXPECT_FALSE(timings.are_of(unknown));
      EXPECT_EQ(cluster::format_config(timings.config), cluster::format_config(cluster::default_config(kind)));
    }
  }
}

}  // namespace
}  // namespace halocell::test
