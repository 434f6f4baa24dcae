// The arithmetic of the forecasts of finite elements, and the model's ranking for GPUs that are not here.
#include "device/jit/cubin.hpp"
#include "model/presets.hpp"
#include "tests/support/scratch_files.hpp"
#include "tests/workloads/on_each_backend.hpp"
#include "workloads/elements/estimate.hpp"
#include "workloads/elements/timings.hpp"

namespace halocell::test {
namespace {

namespace fem = workloads::fem;

model::Machine an_a100() { return model::machine_preset("a100-infiniband").value_or(model::Machine{}); }

class ElementsForecast : public ::testing::Test {
 protected:
  ElementsForecast() {
    fem::keep({workloads::TimedDevice::of(an_a100().device),
               {},
               {},
               {{{1e3, 1e-5}, {3e6, 1e-3}, {9e6, 4e-3}}},
               {{{9e6, 3}}}});
  }

  static api::ElementsPredictionSpec spec_of(Index cells) {
    return {.run = {.box = cells, .shape = api::ElementShape::kTet, .layout = {.machine = "a100-infiniband"}}};
  }
  static api::ElementsForecast row_of(const api::ElementsPredictionSpec& spec) {
    return api::predict_elements(spec).rows.at(0);
  }

  ScratchFiles files_;
  VariableOverride cache_{"HALOCELL_CACHE", files_ / "cache"};
};

TEST_F(ElementsForecast, FollowsTheTimings) {
  const api::ElementsForecast row = row_of(spec_of(100));
  EXPECT_NEAR(row.kernel_seconds, 2.5e-3, 1e-9);
  EXPECT_EQ(row.grade, "calibrated");
  EXPECT_GT(row.total_seconds, 3);
  EXPECT_NEAR(row_of(spec_of(200)).kernel_seconds, 48.0 / 9 * 3.99e-3, 2e-5);
}

TEST_F(ElementsForecast, IsAnEstimateForWhatWasNotTimed) {
  api::ElementsPredictionSpec spec = spec_of(100);
  spec.run.storage = api::ElementStorage::kElement;
  EXPECT_EQ(row_of(spec).grade, "estimated");
  EXPECT_GT(row_of(spec).kernel_seconds, 2.5e-3);

  spec = spec_of(100);
  spec.equation = api::ElementEquation::kVarying;
  EXPECT_EQ(row_of(spec).grade, "estimated");
  EXPECT_GT(row_of(spec).kernel_seconds, 6e6 * 368 / 2.04e12);  // The card's data sheet.
}

TEST_F(ElementsForecast, CountsTheElementsThatDevicesShare) {
  api::ElementsPredictionSpec spec = spec_of(200);
  spec.nodes = {8};
  spec.gpus_per_node = 1;
  EXPECT_GT(row_of(spec).kernel_seconds, 2.5e-3);
  EXPECT_LT(row_of(spec).kernel_seconds, 2.6e-3);
}

TEST(ElementsModel, FindsACardWithFewLanesForRealsBoundByArithmetic) {
  model::Machine machine = an_a100();
  const fem::Kind kind{fem::scheme::kPrism, fem::scheme::kVarying};
  const double usual = fem::estimate_element(kind, {}, machine, machine.device).integrate;
  machine.device.target = "sm_86";
  EXPECT_GT(fem::estimate_element(kind, {}, machine, machine.device).integrate, 8 * usual);
}

TEST(ElementsModel, ReadsRegistersAndSpillsFromACompiledKernel) {
  if (HALOCELL_WITH_CUDA == 0) GTEST_SKIP() << "built without CUDA";
  const DeviceDescription device = an_a100().device;
  const fem::Kind kind{fem::scheme::kPrism, fem::scheme::kVarying};
  Program program = fem::integration_program(kind, {}, device);
  const KernelReport roomy = report_of_cubin(KernelCache().binaries({program}, device).front());
  EXPECT_GT(roomy.registers, 2 * 42);
  EXPECT_EQ(roomy.local_bytes, 0);

  std::ranges::replace(program.flags, std::string("-DHALOCELL_TEAMS_PER_PROCESSOR=1"),
                       "-DHALOCELL_TEAMS_PER_PROCESSOR=16");
  const KernelReport cramped = report_of_cubin(KernelCache().binaries({program}, device).front());
  EXPECT_EQ(cramped.registers, 64);
  EXPECT_GT(cramped.local_bytes, 100);
}

TEST(ElementsModel, CompilesTheLargestUseOfSharedMemoryAndTheAssembly) {
  if (HALOCELL_WITH_CUDA == 0) GTEST_SKIP() << "built without CUDA";
  const DeviceDescription device = an_a100().device;
  std::vector<Program> programs{fem::assembly_program(device)};
  for (const auto order : {fem::scheme::kQss, fem::scheme::kSqs, fem::scheme::kSsq})
    programs.push_back(
        fem::integration_program({fem::scheme::kPrism, fem::scheme::kVarying}, {order, false, 15}, device));
  for (const std::string& cubin : KernelCache().binaries(programs, device))
    EXPECT_EQ(report_of_cubin(cubin).local_bytes, 0);
}

}  // namespace
}  // namespace halocell::test
