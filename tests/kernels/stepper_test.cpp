// One round of one block, with its margin filled in by the test: the reference against cases done by hand,
// and each template against the reference.
#include "device/host/host_machine.hpp"
#include "device/jit/gpu_module.hpp"
#include "kernels/kernels.hpp"
#include "kernels/utility/task_runner.hpp"
#include "rules/catalogue.hpp"
#include "tests/support/cell_array.hpp"
#include "tests/support/on_device.hpp"
#include "tests/support/scramble_rule.hpp"

namespace halocell::test {
namespace {

Problem problem_of(RulePointer rule, const Point& size, std::string_view boundaries) {
  return {std::move(rule), size, parse_boundaries(boundaries, 2)};
}

/// What a store holds as a round starts: the grid, wrapped, within `valid`, 0 beyond a dead edge, and else noise.
std::vector<Word> starting_words(const Problem& problem, const CellArray& grid, const Patch& patch, const Box& valid) {
  Dice dice(1);
  const Box live = patch.box().intersection(problem.live_box());
  CellArray cells = CellArray::random(live, problem.rule->states(), dice);
  for_each_cell(live.intersection(valid), [&](Index x, Index y) {
    cells.set(x, y, grid.at(x - round_down(x, problem.size[kX]), y - round_down(y, problem.size[kY])));
  });
  return cells.packed(patch);
}

/// Each of `parts` after halo_depth() generations.
std::vector<CellArray> run_round(const Plan& plan, Index buffer_bytes, const std::vector<Part>& parts,
                                 const CellArray& grid, kernels::Stepper& stepper, Device& device) {
  const auto stream = device.make_stream(Device::Priority::kNormal);
  Buffer front = device.allocate(buffer_bytes);
  Buffer back = device.allocate(buffer_bytes);
  for (const auto& [box, store] : parts) {
    const std::vector<Word> cells = starting_words(plan.problem(), grid, store.patch, box.grown(plan.margin()));
    const std::vector<Word> noise = starting_words(plan.problem(), grid, store.patch, {});
    stream->copy(front.get() + store.offset_bytes, cells.data(), store.patch.bytes());
    stream->copy(back.get() + store.offset_bytes, noise.data(), store.patch.bytes());
  }
  for (const Pass& pass : plan.passes(parts, plan.halo_depth())) {
    stepper.advance(*stream, pass, front.get(), back.get());
    std::swap(front, back);
  }
  std::vector<CellArray> results;
  for (const Part& part : parts) {
    const Patch& patch = part.store.patch;
    std::vector<Word> words(patch.words());
    stream->copy(words.data(), front.get() + part.store.offset_bytes, patch.bytes());
    stream->synchronize();
    const CellArray cells = CellArray::unpacked(words, patch);
    EXPECT_EQ(cells.population(), cells.cut(patch.box().intersection(plan.problem().live_box())).population())
        << "cells came alive beyond a dead edge";
    results.push_back(cells.cut(part.box));
  }
  return results;
}

CellArray by_reference(const Problem& problem, const CellArray& grid, Index generations) {
  const auto device = open_host_device(describe_host(DeviceKind::kReference, 1));
  const Plan plan(problem, {.halo_depth = generations}, device->description());
  const BlockPlan block = plan.block(0);
  return run_round(plan, block.cell_buffer_bytes, {block.interior}, grid, *plan.kernel().load(plan, {}, *device),
                   *device)[0];
}

CellArray evolved(std::string_view rule, std::string_view boundaries, const std::vector<std::string>& rows,
                  Index generations) {
  const CellArray grid = CellArray::drawn(rows);
  return by_reference(problem_of(rules::parse_rule(rule), grid.box().size(), boundaries), grid, generations);
}

TEST(ReferenceStepper, MovesAGliderOneCellDownAndRightInFourGenerationsRoundATorus) {
  EXPECT_EQ(evolved("Life", "torus", {"......", "......", "....o.", ".....o", "...ooo"}, 4),
            CellArray::drawn({"o...oo", "......", "......", ".....o", "o....."}));
}

TEST(ReferenceStepper, WrapsABlinkerOnlyAlongAnAxisThatWraps) {
  const std::vector<std::string> blinker{".ooo.", ".....", ".....", "....."};
  EXPECT_EQ(evolved("Life", "dead,torus", blinker, 1), CellArray::drawn({"..o..", "..o..", ".....", "..o.."}));
  EXPECT_EQ(evolved("Life", "torus,dead", blinker, 1), CellArray::drawn({"..o..", "..o..", ".....", "....."}));
  EXPECT_EQ(evolved("Life", "torus,dead", blinker, 2).population(), 0);
}

TEST(ReferenceStepper, MakesALoneCellOnATorusItsOwnEightNeighbours) {
  EXPECT_EQ(evolved("B/S8", "torus", {"o"}, 3).population(), 1);
  EXPECT_EQ(evolved("B/S8", "dead", {"o"}, 1).population(), 0);
}

TEST(ReferenceStepper, KeepsCellsBeyondADeadEdgeDeadUnderB0) {
  EXPECT_EQ(evolved("B0/S8", "dead", {"....", "....", "...."}, 2), CellArray::drawn({"....", ".oo.", "...."}));
}

TEST(ReferenceStepper, AppliesARuleOfSeveralPlanesToEachCellOfALongRow) {
  Dice dice(2);
  const CellArray grid = CellArray::random(Box::rectangle(0, 0, 4200, 3), 4, dice);
  CellArray wanted(grid.box());
  for_each_cell(grid.box(), [&](Index x, Index y) {
    std::array<State, 9> around{};
    for (int i = 0; i < 9; ++i) around[i] = grid.at(x + i % 3 - 1, y + i / 3 - 1);
    wanted.set(x, y, ScrambleRule().next(Neighbourhood(&around[4], 3)));
  });
  EXPECT_EQ(by_reference(problem_of(std::make_shared<ScrambleRule>(), grid.box().size(), "dead"), grid, 1), wanted);
}

struct Variant {
  std::string name;
  DeviceDescription device;
  int interleave = 1;
  /// Of a GPU's tiles, or 0 for bands.
  int tile_width = 0;
};

std::vector<Variant> cpu_variants() {
  std::vector<Variant> variants;
  for (const HostTarget& target : host_targets()) {
    const DeviceDescription cpu{DeviceKind::kCpu, "CPU", target.name, kTestThreads, 0, target.vector_bits};
    for (const int interleave : {1, 2, 4})
      variants.push_back({fmt::format("{}_interleave{}", target.name, interleave), cpu, interleave});
  }
  return variants;
}

std::vector<Variant> gpu_variants() {
  const DeviceDescription gpu{.kind = DeviceKind::kCuda};
  return {{"interleave1", gpu, 1},
          {"interleave2", gpu, 2},
          {"interleave4", gpu, 4},
          {"narrow_tiles", gpu, 1, 256},
          {"wide_tiles", gpu, 1, 1024}};
}

/// Each rule and config is a kernel to compile, and on a GPU so is each depth and kind of edge. Tests share them.
class Template : public OnDevice, public ::testing::WithParamInterface<Variant> {
 protected:
  void SetUp() override { open(GetParam().device); }
  static bool on_gpu() { return GetParam().device.kind == DeviceKind::kCuda; }

  void use_life() { use(rules::parse_rule("Life"), {1, on_gpu() ? 8 : 32, on_gpu() ? 4 : 16, on_gpu() ? 128 : 40}); }
  void use_b0() { use(rules::parse_rule("B0235/S136H"), {1, on_gpu() ? 3 : 7, 3, on_gpu() ? 32 : 3}); }
  void use_two_planes() { use(std::make_shared<ScrambleRule>(), {1, on_gpu() ? 2 : 5, 5, on_gpu() ? 64 : 19}); }
  void use_wireworld() { use(rules::parse_rule("WireWorld"), {1, 9, 2, 256}); }
  int depth() const { return config_.fused_steps; }

  /// Of a split grid it runs the last block: its slabs of the shell side by side, and then its interior.
  void expect_reference_result(const Point& size, std::string_view boundaries, Index generations,
                               const Point& split = {1, 1, 1}) {
    SCOPED_TRACE(fmt::format("{} {} for {}", format_extents(size, 2), boundaries, generations));
    const Problem problem = problem_of(rule_, size, boundaries);
    const CellArray grid = CellArray::random(problem.grid(), rule_->states(), dice_);
    const CellArray wanted = by_reference(problem, grid, generations);
    const Layout layout{
        .blocks = Box::of_size(split).cells(), .split = split, .halo_depth = generations, .config = config_};
    const Plan plan(problem, layout, device().description());
    const BlockPlan block = plan.block(layout.blocks - 1);
    ASSERT_EQ(block.shell.empty(), layout.blocks == 1);
    const auto stepper = kernels::load_kernels(plan, KernelCache(), device()).stepper;
    for (const std::vector<Part>& parts : {block.shell, std::vector{block.interior}}) {
      if (parts.empty()) continue;
      for (const CellArray& part : run_round(plan, block.cell_buffer_bytes, parts, grid, *stepper, device())) {
        EXPECT_EQ(part, wanted.cut(part.box()));
      }
    }
  }

  void expect_reference_results_on_awkward_sizes(std::string_view boundaries) {
    for (const Point& size : {Point{1, 1, 1}, {2, 37, 1}, {31, 2, 1}, {32, 16, 1}, {129, 17, 1}, {1501, 5, 1}}) {
      expect_reference_result(size, boundaries, dice_.between(1, depth() + 2));
    }
  }

 private:
  void use(RulePointer rule, const KernelConfig& config) {
    rule_ = std::move(rule);
    config_ = config;
    config_.words_per_thread = GetParam().interleave;
    if (const int width = GetParam().tile_width; width > 0)
      config_ = {1, std::min(4 * config.fused_steps, 32), std::max(2 * config.unroll + 1, config.fused_steps), 256,
                 width};
  }

  Dice dice_{3};
  RulePointer rule_;
  KernelConfig config_;
};

std::string variant_name(const ::testing::TestParamInfo<Variant>& info) { return info.param.name; }
INSTANTIATE_TEST_SUITE_P(Cpu, Template, ::testing::ValuesIn(cpu_variants()), variant_name);
INSTANTIATE_TEST_SUITE_P(Gpu, Template, ::testing::ValuesIn(gpu_variants()), variant_name);

TEST_P(Template, RunsLifeOnToriOfAwkwardSizes) {
  use_life();
  expect_reference_results_on_awkward_sizes("torus");
}

// A CPU's tile joins the ends of these rows itself: one run, part of a vector, and more than one.
TEST_P(Template, WrapsRowsOfWholeRuns) {
  use_life();
  for (const Index width : {128, 384, 1024, 1280}) expect_reference_result({width, 37, 1}, "torus", depth() + 2);
  use_two_planes();
  expect_reference_result({512, 19, 1}, "torus,dead", depth() + 1);
  expect_reference_result({256, 71, 1}, "torus,dead", depth() + 1, {1, 2, 1});
}

TEST_P(Template, RunsRoundsThatAreNoMultipleOfTheDepth) {
  use_life();
  for (const int generations : {1, depth() - 1, depth(), 2 * depth() + 3}) {
    expect_reference_result({70, 45, 1}, "torus", generations);
  }
}

TEST_P(Template, MasksDeadEdgesInEveryGenerationUnderB0) {
  use_b0();
  for (const char* boundaries : {"dead", "torus,dead", "dead,torus"}) {
    expect_reference_results_on_awkward_sizes(boundaries);
  }
}

// A GPU works out two rows of these at once, in passes with a staggered lead and without one.
TEST_P(Template, MasksDeadEdgesInBothRowsOfAPair) {
  if (!on_gpu()) GTEST_SKIP() << "a CPU takes one row at a time";
  use_life();
  expect_reference_results_on_awkward_sizes("dead");
  use_wireworld();
  expect_reference_results_on_awkward_sizes("dead");
  expect_reference_result({451, 409, 1}, "torus,dead", 2 * depth() - 1);
}

TEST_P(Template, RunsARuleOfTwoPlanes) {
  use_two_planes();
  for (const char* boundaries : {"dead", "torus,dead"}) expect_reference_results_on_awkward_sizes(boundaries);
}

TEST_P(Template, JoinsManyColumnsAndBandsOfWhichSomeTouchNoEdge) {
  use_two_planes();
  // The first is wider than two warps at any interleave, and the second is worth a band for each thread.
  expect_reference_result({9001, 23, 1}, "dead", depth() + 1);
  expect_reference_result({451, 409, 1}, "dead", depth());
}

TEST_P(Template, RunsTheShellOfABlockSideBySide) {
  use_two_planes();
  expect_reference_result({301, 71, 1}, "torus,dead", 2 * depth() + 1, {2, 2, 1});
}

}  // namespace
}  // namespace halocell::test
