// A C++ rule gives the same bits however it is run.
#include "io/checkpoint/checkpoint_paths.hpp"
#include "tests/simulation/field_run.hpp"

namespace halocell::test {
namespace {

class FieldLayouts : public FieldRun {
 protected:
  Record on_reference(Index steps) {
    const simulation::RunOptions kept =
        std::exchange(options, {.devices = {.backend = DeviceKind::kReference, .threads = 1}});
    Record record = go(steps);
    options = kept;
    return record;
  }

  static void expect_same(const Record& found, const Record& wanted) {
    EXPECT_EQ(found.totals, wanted.totals);
    EXPECT_EQ(found.results.back().observables, wanted.results.back().observables);
  }

  void expect_one_result(Index steps) {
    const Record wanted = on_reference(steps);
    for (const int blocks : {1, 2, 3, 8}) {
      for (const Index depth : {1, 9}) {
        SCOPED_TRACE(fmt::format("{} blocks at depth {}", blocks, depth));
        use(GetParam(), blocks);
        const std::vector<Point> splits = possible_splits(wanted.problem, blocks);
        options.layout = {.split = depth == 1 ? splits[splits.size() / 2] : splits.front(), .halo_depth = depth};
        expect_same(go(steps), wanted);
      }
    }
    options.layout = {};
    options.outputs.checkpoint = resumable;
    use(GetParam(), 3);
    go(steps / 2);
    use(GetParam(), 2);
    const Record resumed = go(steps);
    EXPECT_EQ(resumed.start_generation, steps / 2);
    expect_same(resumed, wanted);
  }
};
INSTANTIATE_TEST_SUITE_P(Cpu, FieldLayouts, ::testing::Values(DeviceKind::kCpu));
INSTANTIATE_TEST_SUITE_P(Gpu, FieldLayouts, ::testing::Values(DeviceKind::kCuda));

TEST_P(FieldLayouts, Heat) {
  soup("heat", "301x83", 0.4);
  request.boundary = Sourced{"dead,torus"};
  expect_one_result(43);
}

TEST_P(FieldLayouts, Epidemic) {
  soup("sir", "131x77", 0.05, {{"waning", 0.1}});
  expect_one_result(43);
}

TEST_P(FieldLayouts, NarrowFieldsAmongWideOnes) {
  start(rule_of(R"(FIELD(int8_t, a); FIELD(double, d); FIELD(uint16_t, h[2]); FIELD(bool, b); FIELD(int, n, -3, 3);
START { cell = {int8_t(random_bits()), random(), {uint16_t(x), uint16_t(y)}, chance(0.5), 0}; }
UPDATE {
  cell.a += at(1, 0).a - at(0, -1).b;
  cell.d = at(-1, 1).d;
  cell.h[cell.b] = at(0, 1).h[cell.a & 1] * 3 + cell.a;
  cell.b ^= at(-1, 0).h[0] & 1;
  cell.n = cell.a % 4;
}
MEAN(a) { return cell.a * at(1, 1).d + cell.h[1]; })"),
        "131x37");
  request.boundary = Sourced{"torus,dead"};
  expect_one_result(21);
}

TEST_P(FieldLayouts, ColoursAndBlocksOfFloats) {
  const std::string head = "FIELD(float, u); START { cell.u = random(); } MEAN(u) { return cell.u * x; }\n";
  for (const char* update : {"UPDATE(checkerboard) { cell.u = (at(1, 0).u + at(0, -1).u + random()) / 3; }",
                             "UPDATE { if ((x + y + generation) % 2) cell.u = at(1, 0).u + random_below(3); }",
                             "UPDATE(margolus) { block[random_below(4)].u = block[0].u / 2 + block[3].u / 3 + x; }"}) {
    start(rule_of(head + update), "70x38");
    request.boundary = Sourced{"dead,torus"};
    options.outputs = {};
    std::filesystem::remove(resumable.path);
    std::filesystem::remove(io::previous_checkpoint(resumable.path));
    expect_one_result(13);
  }
}

TEST_P(FieldLayouts, GrayScott) {
  start("gray-scott", "131x77");
  expect_one_result(143);
}

TEST_P(FieldLayouts, FluidBetweenWalls) {
  start("lbm-d2q9", "67x45");
  request.boundary = Sourced{"torus,dead"};
  expect_one_result(43);
}

TEST_P(FieldLayouts, DiscsWithTheirFrictionHistory) {
  start("granular", "21x14", {{"fall_speed", 0.04}});
  EXPECT_GT(observed(on_reference(250), "contacts"), 50);
  expect_one_result(501);
}

TEST_P(FieldLayouts, WavesInThreeDimensions) {
  start(source_path("examples/rules/wave.hpp"), "21x18x15");
  expect_one_result(23);
}

// A GPU reads round the ends of these rows, where no cut goes through them.
TEST_P(FieldLayouts, ACubeThatReadsAsFarAsItIsWide) {
  start(rule_of(
            "DIMENSIONS(3); RADIUS(3); FIELD(int, n); FIELD(uint8_t, b); START { cell.n = random_below(99); }\n"
            "UPDATE { cell.n = (at(-3, 1, 0).n + 2 * at(2, 0, -1).n + x) % 1009; cell.b += at(1, 0, 0).b + cell.n; }\n"
            "MEAN(n) { return cell.n * at(-1, 0, 0).b; }"),
        "3x14x12");
  expect_one_result(9);
}

TEST_P(FieldLayouts, ALineOfWideRadius) {
  start(rule_of("DIMENSIONS(1); RADIUS(5); FIELD(int64_t, n); START { cell.n = random_bits(); }\n"
                "UPDATE { cell.n = 3 * at(-5).n + at(4).n + x * generation; }"),
        "1001");
  expect_one_result(43);
}

TEST_P(FieldLayouts, ReplicasEachGiveWhatTheyWouldAlone) {
  start(source_path("examples/rules/voter.hpp"), "38x26");
  request.replicas = {Sourced{"seed=4,5"}, Sourced{"param.noise=0.1,0.3"}};
  use(GetParam(), 2);
  const Result last = go(30).results.back();
  request.replicas = {};
  request.seed = 5;
  request.rule_options.parameters = {{"noise", 0.3}};
  const Record alone = on_reference(30);
  EXPECT_EQ(last.totals, alone.totals);
  EXPECT_EQ(last.observables, alone.results.front().observables);
}

using GpuFusedFields = FieldLayouts;
INSTANTIATE_TEST_SUITE_P(, GpuFusedFields, ::testing::Values(DeviceKind::kCuda));

TEST_P(GpuFusedFields, AFluidTooLargeForTheCache) {
  for (const char* boundary : {"torus", "dead"}) {
    start("lbm-d2q9", "1031x1013");
    request.boundary = Sourced{boundary};
    use(DeviceKind::kCuda, 1);
    const Record found = go(15);
    EXPECT_GT(found.config.fused_steps, 1);
    expect_same(found, on_reference(15));
  }
}

TEST_P(GpuFusedFields, EachCellSeesItsTrueNeighboursInEveryConfig) {
  const std::string stamps = rule_of(R"(
      FIELD(uint32_t, stamp); FIELD(uint32_t, mixed);
      inline uint32_t stamp_of(int64_t x, int64_t y, int64_t time) { return 1 + x + 1000 * y + 1000000 * time; }
      START { cell.stamp = stamp_of(x, y, 0); }
      PHASE(look) {
        UNROLL
        for (int i = 0; i < 9; ++i) {
          const int dx = i % 3 - 1, dy = i / 3 - 1;
          const uint32_t wanted = stamp_of((x + dx + width) % width, (y + dy + height) % height, generation);
          if (at(dx, dy).stamp != (inside(dx, dy) ? wanted : 0)) fail("a neighbour is wrong");
        }
        cell.mixed = 5 * at(1, 1).mixed + at(-1, 0).mixed + random_bits();
      }
      PHASE(stamp, 0) { cell.stamp = stamp_of(x, y, generation + 1); })");
  const std::vector<std::pair<KernelConfig, const char*>> cases{
      {{4, 2, 1, 64}, "torus"}, {{1, 3, 2, 128}, "dead"}, {{2, 2, 3, 32}, "dead,torus"}};
  for (const auto& [config, boundary] : cases) {
    for (const auto& [size, blocks] : {std::pair{"517x203", 1}, {"517x203", 4}, {"3x2", 1}}) {
      SCOPED_TRACE(fmt::format("{} on {} in {}", format_config(config), size, blocks));
      start(stamps, size);
      request.boundary = Sourced{boundary};
      use(DeviceKind::kCuda, blocks);
      options.layout = {.split = blocks == 4 ? Point{2, 2, 1} : Point{1, 1, 1}, .halo_depth = 7, .config = config};
      expect_same(go(17), on_reference(17));
    }
  }
}

}  // namespace
}  // namespace halocell::test
