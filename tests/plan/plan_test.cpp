// What must hold of every plan. The depths and configs that are chosen are a matter of tuning, and not tested.
#include "plan/plan.hpp"

#include "rules/catalogue.hpp"
#include "tests/support/cell_array.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/scramble_rule.hpp"

namespace halocell::test {
namespace {

using ::testing::IsEmpty;

DeviceDescription h100() { return {DeviceKind::kCuda, "H100", "sm_90", 132, 65536, 0}; }
DeviceDescription cpu() { return {DeviceKind::kCpu, "CPU", "avx2", 16, 0, 256}; }
DeviceDescription reference() { return {DeviceKind::kReference, "CPU", "baseline", 1, 0, 128}; }

Problem life(Index width, Index height, Boundary boundary = Boundary::kTorus) {
  return {rules::parse_rule("Life"), {width, height, 1}, all_axes(boundary)};
}

/// Blocks from one cell to many thousands a side, with halos that are chosen, shallow or deeper than a block.
void for_random_plans(const std::function<void(const Plan&)>& check) {
  constexpr Index kLongestRun = 128;  // Widths in whole runs get quicker copies.
  Dice dice(1);
  for (int trial = 0; trial < 150 && !::testing::Test::HasFailure(); ++trial) {
    const Point split{dice.between(1, 3), dice.between(1, 4), 1};
    const auto side = [&](int axis) { return dice.between(split[axis], Index{8} << 4 * dice.between(0, 3)); };
    const auto edge = [&] { return dice.coin() ? Boundary::kTorus : Boundary::kDead; };
    const Problem problem{dice.coin() ? rules::parse_rule("Life") : std::make_shared<ScrambleRule>(),
                          {round_up(side(kX), dice.coin() ? 1 : kLongestRun), side(kY), 1},
                          {edge(), edge(), Boundary::kTorus}};
    Layout layout{.blocks = Box::of_size(split).cells(), .split = split, .overlap = trial % 4 != 0};
    if (dice.coin()) layout.halo_depth = dice.between(1, 19);
    SCOPED_TRACE(
        fmt::format("trial {}: {} split {}", trial, format_extents(problem.size, 2), format_extents(split, 2)));
    check(Plan(problem, layout, std::array{h100(), cpu(), reference()}[trial % 3]));
  }
}

void for_random_blocks(const std::function<void(const Plan&, const BlockPlan&)>& check) {
  for_random_plans([&](const Plan& plan) {
    for (Index index = 0; index < plan.partition().blocks(); ++index) check(plan, plan.block(index));
  });
}

std::vector<Part> parts_of(const BlockPlan& block) {
  std::vector<Part> parts = block.shell;
  parts.push_back(block.interior);
  return parts;
}

/// The box, offset within the message and size of each piece that `copies` move through `end`.
using Piece = std::tuple<Box, Index, Index>;
std::vector<Piece> pieces_of(const Message& message, const std::vector<Copy>& copies, Store Copy::*end) {
  std::vector<Piece> pieces;
  for (const Copy& copy : copies) {
    const Store& store = copy.*end;
    const Index offset = store.offset_bytes - message.offset_bytes;
    if (store.buffer != Store::kCells && offset >= 0 && offset < message.bytes) {
      pieces.emplace_back(copy.box, offset, store.patch.bytes());
    }
  }
  return pieces;
}

void expect_sweep_fits(const Plan& plan, const Sweep& sweep, int generations) {
  const Tiling& tiling = sweep.tiling;
  const Index rows = sweep.region.extent(kY);
  EXPECT_TRUE(tiling.cover.contains(sweep.region.grown({plan.margin()[kX] > 0 ? generations : 0, 0, 0})));
  EXPECT_TRUE(sweep.store.patch.box().contains(tiling.cover.grown({0, generations, 0})));
  EXPECT_GE(tiling.columns, 1);
  EXPECT_LE(tiling.band_rows, rows);
  EXPECT_EQ(tiling.bands, ceil_div(rows, tiling.band_rows));
  if (plan.device().kind == DeviceKind::kCuda) {
    EXPECT_EQ(tiling.columns * plan.format().run_cells(), tiling.cover.extent(kX));
  } else if (plan.device().kind == DeviceKind::kCpu) {
    EXPECT_GE(tiling.columns * (plan.config().block_size - 2) + 2, tiling.cover.extent(kX) / kWordBits);
  }
}

TEST(Plan, EachSendHasOneReceiveOfTheSameLayout) {
  for_random_blocks([](const Plan& plan, const BlockPlan& block) {
    EXPECT_EQ(block.sends.size(), block.receives.size());
    for (const Message& send : block.sends) {
      const BlockPlan peer = plan.block(send.peer);
      ASSERT_NE(send.peer, block.index);
      ASSERT_EQ(std::ranges::count(peer.receives, block.index, &Message::peer), 1);
      const Message& receive = *std::ranges::find(peer.receives, block.index, &Message::peer);
      EXPECT_GT(send.bytes, 0);
      EXPECT_EQ(send.bytes, receive.bytes);
      EXPECT_EQ(pieces_of(send, block.pack, &Copy::to), pieces_of(receive, peer.unpack, &Copy::from));
    }
  });
}

TEST(Plan, UnpackingFillsTheLiveMarginOnceAndSparesOwnedAndDeadCells) {
  for_random_blocks([](const Plan& plan, const BlockPlan& block) {
    const Box live = plan.problem().live_box();
    const Box around = block.owned.grown(plan.margin()).intersection(live);
    Index cells = block.owned.cells();
    for (const Copy& copy : block.unpack) {
      ASSERT_TRUE(live.contains(copy.box) && block.owned.intersection(copy.box).empty());
      ASSERT_TRUE(copy.from.buffer == Store::kReceiveBuffer || block.owned.contains(copy.box.shifted(copy.shift)));
      cells += copy.box.intersection(around).cells();
    }
    EXPECT_EQ(cells, around.cells());
  });
}

TEST(Plan, CopiesStayWithinTheirStoresAndStoresWithinTheirBuffers) {
  for_random_blocks([](const Plan& /*plan*/, const BlockPlan& block) {
    const std::array sizes{block.cell_buffer_bytes, block.send_buffer_bytes, block.receive_buffer_bytes};
    const auto holds = [&](const Store& store, const Box& box) {
      return store.patch.box().contains(box) && store.offset_bytes + store.patch.bytes() <= sizes[store.buffer];
    };
    for (const auto* copies : {&block.copy_in, &block.copy_out, &block.pack, &block.unpack}) {
      for (const Copy& copy : *copies) {
        ASSERT_TRUE(holds(copy.from, copy.box.shifted(copy.shift)) && holds(copy.to, copy.box));
      }
    }
  });
}

TEST(Plan, CellStoresAreAlignedAndApartWithRoomToReadAhead) {
  for_random_blocks([](const Plan& plan, const BlockPlan& block) {
    std::vector<Part> parts = parts_of(block);
    std::ranges::sort(parts, {}, [](const Part& part) { return part.store.offset_bytes; });
    Index end = 0;
    for (const Part& part : parts) {
      const Patch& patch = part.store.patch;
      EXPECT_GE(part.store.offset_bytes, end);
      EXPECT_EQ(part.store.offset_bytes % 16, 0);
      end = part.store.offset_bytes + patch.bytes() + plan.kernel().tail_bytes(plan, patch);
    }
    EXPECT_LE(end, block.cell_buffer_bytes);
  });
}

TEST(Plan, ShellHoldAllThatIsSentAndWithTheInteriorMakeUpTheBlock) {
  for_random_blocks([](const Plan& plan, const BlockPlan& block) {
    EXPECT_TRUE(plan.overlap() || block.shell.empty());
    for (const Copy& copy : block.pack) {
      const bool from_strip = copy.from.offset_bytes != block.interior.store.offset_bytes;
      EXPECT_EQ(from_strip, !block.shell.empty());
    }
    // Any cell that no part held would show at a corner of the interior, or just outside one.
    const Box inner = block.interior.box;
    const std::vector<Part> parts = parts_of(block);
    for (const Index x : {block.owned.low[kX], inner.low[kX] - 1, inner.high[kX], block.owned.high[kX] - 1}) {
      for (const Index y : {block.owned.low[kY], inner.low[kY] - 1, inner.high[kY], block.owned.high[kY] - 1}) {
        const Box cell = Box::rectangle(x, y, 1, 1);
        EXPECT_EQ(std::ranges::any_of(parts, [&](const Part& part) { return part.box.contains(cell); }),
                  block.owned.contains(cell));
      }
    }
  });
}

TEST(Plan, PassesAddUpToARoundAndEachComputesWhatTheNextReads) {
  for_random_plans([](const Plan& plan) {
    const std::vector<Part> parts = parts_of(plan.block(plan.partition().blocks() / 2));
    for (const Index generations : {Index{1}, ceil_div(plan.halo_depth(), 2), plan.halo_depth()}) {
      Index left = generations;
      for (const Pass& pass : plan.passes(parts, generations)) {
        left -= pass.generations;
        EXPECT_THAT(plan.kernel().depths(plan.device().kind), ::testing::Contains(pass.generations));
        ASSERT_EQ(pass.sweeps.size(), parts.size());
        for (std::size_t i = 0; i < parts.size(); ++i) {
          const Box needed = parts[i].box.grown({left, left, 0}).intersection(plan.problem().live_box());
          EXPECT_EQ(pass.sweeps[i].region, needed);
          expect_sweep_fits(plan, pass.sweeps[i], pass.generations);
        }
      }
      EXPECT_EQ(left, 0);
    }
  });
}

TEST(Plan, ALoneBlockWrapsWithoutMessages) {
  const BlockPlan torus = Plan(life(100, 100), {.halo_depth = 4}, h100()).block(0);
  EXPECT_THAT(torus.sends, IsEmpty());
  EXPECT_THAT(torus.shell, IsEmpty());
  EXPECT_EQ(torus.unpack.size(), 8);
  EXPECT_THAT(Plan(life(100, 100, Boundary::kDead), {}, h100()).block(0).unpack, IsEmpty());
}

TEST(Plan, ThickBlocksGetAStripForEachFaceThatHasANeighbour) {
  const auto shell = [](Boundary boundary, Index depth) {
    const Layout layout{.blocks = 4, .split = Point{2, 2, 1}, .halo_depth = depth};
    return Plan(life(200, 200, boundary), layout, cpu()).block(0).shell.size();
  };
  EXPECT_EQ(shell(Boundary::kTorus, 4), 4);
  EXPECT_EQ(shell(Boundary::kDead, 4), 2);
  EXPECT_EQ(shell(Boundary::kTorus, 50), 0);
}

TEST(Plan, LargeGridsTakeTwoBitsACellAndAtMostATenthMore) {
  for (const DeviceDescription& device : {h100(), cpu()}) {
    for (const auto& [side, blocks] :
         {std::pair<Index, Index>{65'536, 1}, {65'536, 8}, {100'003, 2}, {500'000, 1}, {500'000, 8}}) {
      const Plan plan(life(side, side), {.blocks = blocks}, device);
      Index bits = 0;
      for (Index block = 0; block < blocks; ++block) bits += 8 * plan.block(block).bytes();
      EXPECT_GE(bits, 2 * side * side);
      EXPECT_LE(bits, 22 * side * side / 10) << device.name << ", side " << side << ", blocks " << blocks;
    }
  }
}

TEST(Plan, GridsAtTheLimitsOverflowNothing) {
  constexpr Index kShortSide = kMaxCells / kLongestSide;
  for (const Problem& problem :
       {life(kLongestSide, kShortSide), life(kShortSide, kLongestSide), life(1, kLongestSide)}) {
    for (const DeviceDescription& device : {h100(), cpu()}) {
      const Plan plan(problem, {}, device);
      const BlockPlan block = plan.block(0);
      EXPECT_GE(block.bytes(), problem.grid().cells() / 4);
      const Pass pass = plan.passes({block.interior}, 1).front();
      expect_sweep_fits(plan, pass.sweeps.front(), 1);
      EXPECT_LE(pass.sweeps.front().tiling.band_rows, INT32_MAX);
    }
  }
}

TEST(Layout, CutsASquareAcrossRowsAndAThinGridWhereItCan) {
  EXPECT_EQ(choose_split(life(4096, 4096), {.blocks = 2}), (Point{1, 2, 1}));
  EXPECT_EQ(choose_split(life(4096, 1), {.blocks = 6}), (Point{6, 1, 1}));
  EXPECT_EQ(choose_split(life(3, 2), {.blocks = 6}), (Point{3, 2, 1}));
}

TEST(Layout, AChosenHaloReachesNoFurtherThanTheNextBlock) {
  for (const DeviceDescription& device : {h100(), cpu(), reference()}) {
    for (const Index thickness : {1, 2, 7, 100, 10'000}) {
      const Plan plan(life(50'000, 4 * thickness), {.blocks = 4, .split = Point{1, 4, 1}}, device);
      EXPECT_GE(plan.halo_depth(), 1);
      EXPECT_LE(plan.halo_depth(), std::min(thickness, kDeepestHalo));
    }
  }
}

TEST(Layout, AForcedDepthIsKeptEvenPastTheNextBlock) {
  EXPECT_EQ(Plan(life(64, 6), {.blocks = 3, .split = Point{1, 3, 1}, .halo_depth = 9}, cpu()).halo_depth(), 9);
}

TEST(Layout, OneThatCannotWorkIsRefusedWithTheReason) {
  const auto planning = [](const Layout& layout) { return [layout] { return Plan(life(4, 3), layout, cpu()); }; };
  EXPECT_THAT(planning({.blocks = 5}), is_refused_with("4x3 is too small to cut into 5 blocks"));
  EXPECT_THAT(planning({.blocks = 4, .split = Point{1, 4, 1}}), is_refused_with("1x4 has more blocks along an axis"));
  EXPECT_THAT(planning({.blocks = 2, .split = Point{2, 2, 1}}), is_refused_with("2x2 makes 4 blocks"));
  EXPECT_THAT(planning({.halo_depth = 0}), is_refused_with("halo depth must be from 1"));
  EXPECT_THAT(planning({.halo_depth = kDeepestHalo + 1}), is_refused_with("halo depth must be from 1"));
  EXPECT_THAT(planning({.halo_depth = kDeepestHalo}), is_refused_with("too deep for blocks only 3 cells thick"));
}

TEST(Plan, AHaloOfTooManyPiecesIsRefusedAtAnyDepthAndWithoutOverflow) {
  const Problem far{rules::parse_rule("R500,C0,M0,S1..2,B1..2,NM")};
  EXPECT_THAT([&] { Plan(far, {}, cpu()); }, is_refused_with("too thin for a rule that reaches 500"));
  const Partition one_cell({rules::parse_rule("3D4,5/5")}, {1, 1, 1});
  EXPECT_GT(one_cell.most_halo_pieces({1'536'000, 1'536'000, 1'536'000}), kMaxHaloPieces);
}

TEST(Plan, ATorusHasNoSideMarginsWhereOneHostTileTakesItsWholeRows) {
  const auto side_margin = [](const Problem& problem, const DeviceDescription& device, const Point& split = {1, 2, 1}) {
    const Layout layout{.blocks = 2, .split = split, .halo_depth = 4, .config = KernelConfig{2, 4, 4, 32}};
    return Plan(problem, layout, device).margin()[kX];
  };
  EXPECT_EQ(side_margin(life(1024, 64), cpu()), 0);
  EXPECT_EQ(side_margin(life(1088, 64), cpu()), 4) << "two tiles";
  EXPECT_EQ(side_margin(life(992, 64), cpu()), 4) << "half a run";
  EXPECT_EQ(side_margin(life(1024, 64), cpu(), {2, 1, 1}), 4);
  EXPECT_EQ(side_margin(life(1024, 64), h100()), 4);
}

TEST(Plan, MoreTilesThanAKernelCountsAreRefused) {
  const Plan plan(life(1 << 20, 1 << 20), {.config = KernelConfig{1, 32, 3, 192, 256}}, h100());
  EXPECT_THAT([&] { plan.passes({plan.block(0).interior}, 32); }, is_refused_with("needs taller tiles"));
}

TEST(Plan, AGpusTilesHoldTheirBandsWithTheRowsAroundThem) {
  for (const Index height : {1, 64, 1000, 4099}) {
    const Plan plan(life(777, height), {.halo_depth = 75, .config = KernelConfig{1, 32, 3, 256, 256}}, h100());
    for (const Pass& pass : plan.passes({plan.block(0).interior}, plan.halo_depth())) {
      const Tiling& tiling = pass.sweeps.front().tiling;
      EXPECT_LE(tiling.band_rows + 2 * Index{pass.generations}, 3 * 256 / 8);
      EXPECT_GE(tiling.bands * tiling.band_rows, pass.sweeps.front().region.extent(kY));
    }
  }
  EXPECT_THAT(
      [] {
        Plan(life(64, 64), {.config = KernelConfig{1, 32, 2, 256, 256}}, h100());
      },
      is_refused_with("fewer fused steps"));
}

TEST(KernelConfig, OneThatTheKernelCannotTakeIsRefusedWithTheReason) {
  const auto checking = [](const KernelConfig& config, const DeviceDescription& device) {
    return [=] { return Plan({rules::parse_rule("Life"), {64, 64, 1}}, {.config = config}, device); };
  };
  EXPECT_THAT(checking({.fused_steps = 33, .block_size = 32}, h100()), is_refused_with("fused steps"));
  EXPECT_THAT(checking({.words_per_thread = 3, .block_size = 32}, h100()), is_refused_with("words per thread"));
  EXPECT_THAT(checking({.unroll = 0, .block_size = 32}, h100()), is_refused_with("rows"));
  EXPECT_THAT(checking({.block_size = 48}, h100()), is_refused_with("whole warps"));
  EXPECT_THAT(checking({.words_per_thread = 8, .block_size = 32}, cpu()), is_refused_with("words per thread"));
  EXPECT_THAT(checking({.block_size = 2}, cpu()), is_refused_with("block size"));
  EXPECT_THAT(checking({.fused_steps = 2}, reference()), is_refused_with("reference"));
}

TEST(KernelConfig, PassDepthsFallFromTheConfigsToOne) {
  for (const DeviceKind kind : {DeviceKind::kCuda, DeviceKind::kCpu}) {
    for (int depth = 1; depth <= 32; ++depth) {
      const std::vector<int> depths = pass_depths({.fused_steps = depth}, kind);
      EXPECT_EQ(depths.front(), depth);
      EXPECT_EQ(depths.back(), 1);
      EXPECT_EQ(std::ranges::adjacent_find(depths, std::less_equal{}), depths.end());
    }
  }
}

}  // namespace
}  // namespace halocell::test
