// The convolution kernel's configs, and its code for devices that are not here.
#include "device/jit/cache.hpp"
#include "device/jit/gpu_module.hpp"
#include "plan/plan.hpp"
#include "rules/catalogue.hpp"
#include "rules/cpp/program_reader.hpp"
#include "tests/support/expect.hpp"

namespace halocell::test {
namespace {

Plan gpu_plan_of(const RulePointer& rule, const std::optional<KernelConfig>& config = {}) {
  return {
      {rule, {4096, 4096, 1}}, {.config = config}, {.kind = DeviceKind::kCuda, .target = "sm_90", .processors = 132}};
}

TEST(ConvolutionKernel, CompilesToACubinWithWeightsInCodeAndInTables) {
  if (HALOCELL_WITH_CUDA == 0) GTEST_SKIP() << "built without CUDA";
  const auto program = std::make_shared<FieldProgram>(rules::read_field_program(
      "FIELD(int8_t, n); FIELD(float, u); CONVOLUTION(near, n, 2) { return dx; } MEAN(m) { return near(); }"
      "CONVOLUTION(far, u, 40) { return dx + 0.37 * dy; } UPDATE { cell.u = near() + far(); }",
      "mine.hpp"));
  const RulePointer mine =
      std::make_shared<FieldRule>("mine.hpp", program, Parameters{}, FieldRule::Origin::kNamedByUser);
  for (const RulePointer& rule : {rules::parse_rule("lenia"), mine}) {
    const Plan plan = gpu_plan_of(rule);
    EXPECT_EQ(plan.kernel().name(), "convolution");
    EXPECT_THAT(KernelCache().binary(plan.kernel().programs(plan, plan.device()).front(), cuda_compiler()),
                ::testing::StartsWith("\177ELF"));
  }
}

TEST(ConvolutionKernel, ItsBandsFillAGpuOnce) {
  const Plan plan = gpu_plan_of(rules::parse_rule("lenia"));
  const Tiling tiling = plan.kernel().tile(plan, plan.problem().grid(), 1, 1);
  const Index resident = Index{132} * plan.config().unroll * plan.config().block_size;
  EXPECT_LE(tiling.pieces(), resident);
  EXPECT_GT(tiling.pieces(), resident * 9 / 10);
}

TEST(ConvolutionKernel, RefusesAConfigThatItCannotTake) {
  const RulePointer lenia = rules::parse_rule("lenia");
  EXPECT_THAT([&] { gpu_plan_of(lenia, KernelConfig{2, 2, 4, 128}); }, is_refused_with("1 fused step"));
  EXPECT_THAT([&] { gpu_plan_of(lenia, KernelConfig{3, 1, 4, 128}); }, is_refused_with("1, 2 or 4 words"));
  EXPECT_THAT([&] { gpu_plan_of(lenia, KernelConfig{1, 1, 8, 256}); }, is_refused_with("at most 1024 threads"));
}

}  // namespace
}  // namespace halocell::test
