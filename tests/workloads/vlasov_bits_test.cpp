// Nothing about how a star cluster is run may change a bit of it: variant, config, threads, devices, order or a pause.
#include <numeric>

#include "device/jit/cache.hpp"
#include "tests/support/scratch_files.hpp"
#include "tests/workloads/clusters.hpp"
#include "workloads/common/sum_stages.hpp"
#include "workloads/vlasov/problem.hpp"

namespace halocell::test {
namespace {

using api::VlasovVariant;

void expect_same_bits(const api::VlasovResult& got, const api::VlasovResult& wanted) {
  EXPECT_TRUE(got.history == wanted.history);
  EXPECT_TRUE(got.fields == wanted.fields);
  EXPECT_TRUE(got.particles == wanted.particles);
  EXPECT_EQ(got.checksum, wanted.checksum);
  EXPECT_EQ(got.collapsed, wanted.collapsed);
}

/// On one thread of a CPU, whichever back end is under test.
api::VlasovResult plainly(api::VlasovSpec spec) {
  spec.variant = VlasovVariant::kReference;
  spec.layout = {.backend = api::Backend::kCpu, .threads = 1};
  spec.outputs.checkpoint = {};
  return api::vlasov(spec);
}

using ClusterBits = ClusterOnEachBackend;
INSTANTIATE_TEST_SUITE_P(Cpu, ClusterBits, ::testing::Values(api::Backend::kCpu));
INSTANTIATE_TEST_SUITE_P(Gpu, ClusterBits, ::testing::Values(api::Backend::kCuda));

TEST_P(ClusterBits, AreTheSameForEveryVariantConfigAndCountOfThreads) {
  const Particles start = cloud(20011, 3);
  // The second grid is wider than a team's window, and the third has more cells than a sort has bins.
  for (const auto& [cells, dt] : {std::pair{53, 0.02}, {5000, 0.002}, {20001, 0.0005}}) {
    api::VlasovSpec spec = spec_of({.array = start}, cells, kCloudRmax, dt, 20);
    const api::VlasovResult wanted = plainly(spec);
    for (const auto& [variant, threads, shape] : {std::tuple{VlasovVariant::kReference, 2, ""},
                                                  {VlasovVariant::kSorted, 2, "96,1,1024,1"},
                                                  {VlasovVariant::kAtomics, 3, "96,1,1024,1"},
                                                  {VlasovVariant::kFused, 1, ""},
                                                  {VlasovVariant::kFused, 3, "1024,1,2000,1"}}) {
      SCOPED_TRACE(fmt::format("{} cells, {}, {}", cells, workloads::vlasov::name_of(variant), shape));
      spec.variant = variant;
      spec.layout.threads = threads;
      spec.layout.kernel_shape = shape;
      expect_same_bits(api::vlasov(spec), wanted);
    }
  }
}

TEST_P(ClusterBits, AreTheSameWithManyParticlesForEachThread) {
  api::VlasovSpec spec = spec_of(king(0.4, 600'000, -0.1), 300, 2, 0.01, 10);
  spec.layout.kernel_shape = "96,1,1024,1";
  expect_same_bits(api::vlasov(spec), plainly(spec));
}

TEST_P(ClusterBits, AreTheSameOnAnyCountOfDevices) {
  for (const int particles : {5, 4001}) {
    api::VlasovSpec spec = spec_of(king(0.4, particles, -0.1), 40, 2, 0.03, 20);
    const api::VlasovResult wanted = plainly(spec);
    for (const int slices : {2, 11, 12}) {
      SCOPED_TRACE(fmt::format("{} particles on {}", particles, slices));
      spec.layout.slices = slices;
      expect_same_bits(api::vlasov(spec), wanted);
    }
  }
}

TEST_P(ClusterBits, AreTheSameInAnyOrderOfTheParticles) {
  Particles start = cloud(5000, 4);
  const api::VlasovSpec spec = spec_of({.array = start}, 61, kCloudRmax, 0.02, 30);
  api::VlasovResult wanted = api::vlasov(spec);
  for (Particles* particles : {&start, &wanted.particles}) std::ranges::shuffle(*particles, std::mt19937(5));
  const api::VlasovResult got = api::vlasov(spec);
  EXPECT_NE(got.checksum, wanted.checksum);
  wanted.checksum = got.checksum;
  expect_same_bits(got, wanted);
}

TEST_P(ClusterBits, AreTheSameAfterACheckpointOnOtherDevices) {
  const ScratchFiles files;
  api::VlasovSpec spec = spec_of(king(0.7, 3000, -0.04), 96, 1.2, 0.01, 0);
  spec.outputs.checkpoint = {.path = files / "star.h5", .resume = true};
  for (const auto& [steps, slices, stop_lapse] :
       {std::tuple{0, 1, 0.3}, {37, 3, 0.3}, {3000, 2, 0.3}, {3000, 1, 0.1}}) {
    SCOPED_TRACE(fmt::format("to step {}, or lapse {}", steps, stop_lapse));
    spec.steps = steps;
    spec.stop_lapse = stop_lapse;
    spec.layout.slices = slices;
    spec.layout.backend = slices == 3 ? api::Backend::kCpu : GetParam();
    const api::VlasovResult got = api::vlasov(spec);
    EXPECT_EQ(got.json.find("\"start_step\": 0,") != std::string::npos, steps < 100);
    EXPECT_EQ(got.collapsed, steps > 100);
    expect_same_bits(got, plainly(spec));
  }
}

TEST_P(ClusterBits, AreTheSameAfterAnInterrupt) {
  struct Impatient : api::Reporter {
    void progress(std::int64_t done, std::int64_t /*total*/) override { has_begun = done > 0; }
    bool wants_interrupt() override { return has_begun; }
    bool has_begun = false;
  } impatient;
  const ScratchFiles files;
  api::VlasovSpec spec = spec_of(king(0.2, 100, 0), 16, 4, 0.05, 5000);  // More steps than a device keeps readings of.
  spec.outputs.checkpoint = {.path = files / "star.h5", .resume = true};
  EXPECT_THROW(api::vlasov(spec, {.reporter = &impatient}), api::Interrupted);
  const api::VlasovResult got = api::vlasov(spec);
  EXPECT_THAT(got.json, ::testing::HasSubstr("\"start_step\": 1,"));
  expect_same_bits(got, plainly(spec));
}

TEST(SumStages, GiveEveryDeviceEachDevicesShareOnce) {
  for (Index devices = 1; devices <= 63; ++devices) {
    std::vector<std::uint64_t> sums(devices);
    for (Index device = 0; device < devices; ++device) sums[device] = std::uint64_t{1} << device;
    for (const workloads::SumStage& stage : workloads::sum_stages(devices)) {
      const std::vector<std::uint64_t> sent = sums;
      for (Index device = 0; device < devices; ++device) {
        for (const Index peer : stage.peers_of(device)) sums[device] += sent.at(peer);
      }
    }
    EXPECT_THAT(sums, ::testing::Each((std::uint64_t{1} << devices) - 1)) << devices;
  }
  EXPECT_EQ(workloads::sum_stages(512).size(), 3);
}

TEST(ClusterKernels, CompileForOldAndNewGpus) {
  namespace cluster = workloads::vlasov;
  try {
    cuda_compiler();
  } catch (const api::Error& error) {
    GTEST_SKIP() << error.what();
  }
  for (const char* target : {"sm_75", "sm_90"}) {
    const DeviceDescription gpu{.kind = DeviceKind::kCuda, .target = target};
    for (const std::string& cubin :
         KernelCache().binaries(cluster::programs_of(cluster::default_config(gpu.kind), gpu), gpu))
      EXPECT_THAT(cubin, ::testing::StartsWith("\177ELF"));
  }
}

}  // namespace
}  // namespace halocell::test
