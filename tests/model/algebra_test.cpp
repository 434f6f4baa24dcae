// The model's counts and equations, on cases small enough to work by hand.
#include <cmath>

#include "model/automaton/step_estimate.hpp"
#include "tests/model/jobs.hpp"

namespace halocell::test {
namespace {

using namespace model;

constexpr Route kMpiNode{TransportKind::kMpi, Locality::kNode};
constexpr Route kPeerNode{TransportKind::kPeer, Locality::kNode};
constexpr Route kPeerGpu{TransportKind::kPeer, Locality::kGpu};

/// Nothing takes any time on it until a test says so, and times that could overlap add up.
Machine free_machine(DeviceKind kind, int processors = 1) {
  Machine machine{.device = {kind, "free", "", processors, 65536, kind == DeviceKind::kCpu ? 128 : 0},
                  .memory_bytes = 1e12};
  Constants& c = machine.constants;
  for (const ConstantName& constant : constant_names()) {
    if (constant.name.ends_with("per_second")) c.*constant.member = 1e30;
  }
  c.sharpness = c.load_gates = 1;
  c.bandwidth = c.processor_bandwidth = {{{1, 1e30}}};
  c.crowding = {{{1, 1}}};
  Interconnect& interconnect = machine.interconnect;
  interconnect.node_sums = interconnect.network_sums = interconnect.staging = {{{1, 0}}};
  for (const Route& route : routes_of(machine)) interconnect.links[route] = plain_link(0, 1e30);
  return machine;
}

/// Two ranks, each with 32 rows in one tile, that exchange after every pass of 4 generations. Rows of whole words wrap
/// in the kernel, and others have side margins.
Job two_strips(Index steps, bool overlap, Index width = 256) {
  return {life(width, 64, steps),
          {.split = Point{1, 2, 1}, .halo_depth = 4, .overlap = overlap, .config = KernelConfig{1, 4, 16, 192}},
          {.ranks = 2, .ranks_per_node = 2, .within_rank = TransportKind::kMpi, .between_ranks = TransportKind::kMpi}};
}

StepEstimate estimate_of(const Machine& machine, const Job& job) {
  return estimate_steps(machine, work_of(machine, job));
}

TEST(Counts, OfAHostPassAreItsWholeVectorsAndItsExtraRows) {
  const BlockWork block = work_of(free_machine(DeviceKind::kCpu), two_strips(4, false)).rounds[0].work.block;
  ASSERT_EQ(block.before.passes.size(), 1);
  const PassWork& pass = block.before.passes[0];
  EXPECT_EQ(pass.generations, 4);
  EXPECT_EQ(pass.tasks, 1);
  EXPECT_EQ(pass.cells, 256 * 32);
  EXPECT_EQ(pass.rows, 32 + (8 + 7 + 6 + 5) / 4.0);
  EXPECT_EQ(pass.words, 38.5 * 8);
  EXPECT_EQ(pass.bytes, 32 * (40 + 32));
  EXPECT_EQ(pass.working_bytes, 2 * 32 * 40);
  EXPECT_EQ(block.during.launches(), 0);

  const RunWork with_margins = work_of(free_machine(DeviceKind::kCpu), two_strips(4, false, 255));
  // 8 words and one at each side make 3 vectors of 4.
  const PassWork& wider = with_margins.rounds[0].work.block.before.passes.at(0);
  EXPECT_EQ(wider.words, 38.5 * 12);
  EXPECT_EQ(wider.bytes, 40 * (40 + 32));
  EXPECT_EQ(wider.working_bytes, 2 * 40 * 40);
}

TEST(Counts, OfCopiesAndMessagesAreTwoEdgesWhereRowsWrap) {
  const RoundWork round = work_of(free_machine(DeviceKind::kCpu), two_strips(4, false)).rounds[0].work;
  const CopyWork& pack = round.block.before.copies.at(0);
  EXPECT_EQ(pack.copies, 2);
  EXPECT_EQ(pack.rows, 2 * 4);
  EXPECT_EQ(pack.whole_runs, 2 * 4 * 8);
  EXPECT_EQ(pack.partial_runs, 0);
  EXPECT_EQ(pack.bytes, 2 * 256);
  EXPECT_EQ(round.block.after.copies.at(0).copies, 2);
  EXPECT_EQ(round.block.bytes, 2 * 32 * 40 + 2 * 256);
  ASSERT_EQ(round.messages.size(), 2);
  ASSERT_EQ(round.messages[0].size(), 1);
  EXPECT_EQ(round.messages[0][0].bytes, 2 * 4 * 32);
  EXPECT_EQ(round.messages[0][0].route, kMpiNode);
}

TEST(Counts, OfCopiesAddFourCornersWhereThereAreSideMargins) {
  const RoundWork round = work_of(free_machine(DeviceKind::kCpu), two_strips(4, false, 255)).rounds[0].work;
  const CopyWork& pack = round.block.before.copies.at(0);
  EXPECT_EQ(pack.copies, 6);
  EXPECT_EQ(pack.rows, 6 * 4);
  EXPECT_EQ(pack.whole_runs, 2 * 4 * 7);
  // An edge's last word, the left corner's one, and the two that the right corner straddles.
  EXPECT_EQ(pack.partial_runs, 2 * 4 * (1 + 1 + 2));
  EXPECT_EQ(pack.bytes, 2 * 352);
  EXPECT_EQ(round.block.after.copies.at(0).copies, 6 + 2);  // It is its own neighbour to the left and right.
  EXPECT_EQ(round.block.bytes, 2 * 40 * 40 + 2 * 352);
  EXPECT_EQ(round.messages.at(0).at(0).bytes, 2 * 4 * 44);
}

TEST(Counts, OfAGpuPassAreThoseOfItsBusiestMultiprocessor) {
  // 28 words and one at each side fill a warp, and each of two multiprocessors takes a band of 16 rows.
  Machine machine = free_machine(DeviceKind::kCuda, 2);
  machine.device.registers_per_processor = 8192;
  const Job job{life(896, 32, 4), {.halo_depth = 4, .config = KernelConfig{1, 4, 4, 32}}, {.processors = 2}};
  const PassWork pass = work_of(machine, job).rounds[0].work.block.before.passes.at(0);
  EXPECT_EQ(pass.busy, 2);
  EXPECT_EQ(pass.tasks, 1);
  // The 8 rows of its lead take 1, 1, 2, 2, 3, 3, 4 and 4 of the generations.
  EXPECT_EQ(pass.rows, 16 + 20 / 4);
  EXPECT_EQ(pass.words, 21 * 32);
  EXPECT_DOUBLE_EQ(pass.bytes, 2 * 120 * (24 + 16) * 32 / 30.0);
}

TEST(Counts, OfAPassInTilesTakeABarrierAndTheirRowsThatStillMatter) {
  // 4 words and one at each side fill a tile's 6 kept lanes, and each of two multiprocessors takes a band of 16 rows.
  const Job job{life(128, 32, 4), {.halo_depth = 4, .config = KernelConfig{1, 4, 1, 256, 256}}, {.processors = 2}};
  const PassWork pass = work_of(free_machine(DeviceKind::kCuda, 2), job).rounds[0].work.block.before.passes.at(0);
  EXPECT_EQ(pass.busy, 2);
  EXPECT_EQ(pass.barriers, 4);
  // Half of the 8 rows around the band, and the 4 of a warp.
  EXPECT_EQ(pass.words, (16 + 4 + 4) * 8);
}

TEST(Counts, OfRoundsFollowTheStretchesBetweenRowsOfStatistics) {
  Job job = two_strips(23, false);
  job.overheads.stats_every = 10;  // 4 + 4 + 2, twice, then 3.
  const RunWork work = work_of(free_machine(DeviceKind::kCpu), job);
  std::vector<std::tuple<Index, Index, bool>> rounds;
  rounds.reserve(work.rounds.size());
  for (const RepeatedRound& each : work.rounds) rounds.emplace_back(each.rounds, each.work.generations, each.work.full);
  EXPECT_EQ(rounds, (decltype(rounds){{2, 2, false}, {1, 3, false}, {4, 4, true}}));
  EXPECT_EQ(work.stretches, 3);
  EXPECT_THAT(work_of(free_machine(DeviceKind::kCpu), two_strips(0, false)).rounds, ::testing::IsEmpty());
}

TEST(Counts, RouteEachMessageByWhatItsEndsShare) {
  // Three nodes of two GPUs in two slices, with one rank on each node: the middle one has blocks 4 to 7.
  const Machine machine = free_machine(DeviceKind::kCuda, 4);
  const Job job =
      job_on(machine, life(256, 1200, 1), {.nodes = 3, .ranks_per_node = 1, .gpus_per_node = 2, .slices = 2},
             {.split = Point{1, 12, 1}});
  const RunWork work = work_of(machine, job);
  std::vector<Route> routes;
  for (const auto& messages : work.rounds[0].work.messages) {
    for (const RoutedMessage& message : messages) routes.push_back(message.route);
  }
  EXPECT_EQ(routes,
            (std::vector{kMpiNetwork, kPeerGpu, kPeerGpu, kPeerNode, kPeerNode, kPeerGpu, kPeerGpu, kMpiNetwork}));
}

TEST(Counts, TakeTheNodeWhosePortCarriesTheMostEitherWay) {
  // Nodes of three blocks on rows of eight: some lie astride two rows, and some margins straddle two words.
  const Machine machine = free_machine(DeviceKind::kCpu);
  for (const Boundary boundary : {Boundary::kTorus, Boundary::kDead}) {
    const Job job = job_on(machine, life(8008, 12'000, 8, boundary), {.nodes = 32, .ranks_per_node = 3},
                           {.split = Point{8, 12, 1}, .halo_depth = 8});
    const Plan plan = plan_for(machine, job);
    std::vector<double> by_port(64);
    for (Index block = 0; block < 96; ++block) {
      for (const Message& message : plan.receives(block)) {
        if (message.peer / 3 == block / 3) continue;
        for (const Index port : {block / 3, 32 + message.peer / 3}) by_port[port] += static_cast<double>(message.bytes);
      }
    }
    double counted = 0;
    const RoundWork round = count_round(plan, job.placement, 8);
    for (const auto& messages : round.messages) {
      for (const RoutedMessage& message : messages) counted += message.route == kMpiNetwork ? message.bytes : 0;
    }
    EXPECT_NEAR(counted / std::ranges::max(by_port), 1, 0.01);
  }
}

TEST(Algebra, ASoftMaximumLiesBetweenTheSumAndTheGreatest) {
  EXPECT_DOUBLE_EQ(soft_max({3, 4}, 1), 7);
  EXPECT_DOUBLE_EQ(soft_max({3, 4}, 2), 5);
  EXPECT_DOUBLE_EQ(soft_max({3, 4}, 1000), 4);
  EXPECT_EQ(soft_max({0, 0}, 2), 0);
}

TEST(Counts, OfARandomRulesStepAreItsOperationsAndTheDrawsThatAWarpNeeds) {
  const auto cost = [](double chance) {
    const Problem problem{rules::restore_rule("domany-kinzel", "", {{"p1", chance}, {"p2", 0.5}}), {4096, 1, 1}};
    const Plan plan(problem, {.config = KernelConfig{1, 1, 1, 128}}, free_machine(DeviceKind::kCuda).device);
    return *plan.kernel().cost(plan).stream;
  };
  EXPECT_EQ(cost(0.25).accesses, 3 + 1);
  EXPECT_EQ(cost(0.25).shifts, 2);
  EXPECT_EQ(cost(0.25).compared_digits, 2 * 4);
  // A word has 64 comparisons, so it needs further draws with chances of 0.9817, 0.2212, 0.0155 and 0.0010.
  // That is 2.2194 draws, with a deviation of 0.4931.
  EXPECT_NEAR(cost(0.3).compared_digits / (2 * 4), 2.2194 + 2.07 * 0.4931, 0.005);
}

TEST(Algebra, AStreamedGpuPassIsItsStepsAndItsWaits) {
  Machine machine = free_machine(DeviceKind::kCuda, 10);
  Constants& c = machine.constants;
  c.gates_per_second = 128e9;  // A nanosecond for each gate of a block.
  c.stream_gate_factor = 1, c.step_gates = 10, c.access_gates = 2, c.look_up_gates = 5, c.piece_gates = 1000;
  c.stream_finish_blocks = 1, c.step_latency_seconds = 100e-9;
  RunWork run{machine.device, {1, 1, 1, 128}};
  run.cost.stream = {.gates = 50, .shifts = 10, .accesses = 5, .look_ups = 4};
  const Estimated estimate =
      DeviceEstimate(machine, run).pass({.generations = 1, .tasks = 16, .rows = 1440, .longest_rows = 90});
  // A step is 60 + 10 + 10 + 20 gates, so a block takes 90 x 100 + 1000 ns. They come in two waves of eight.
  EXPECT_THAT(estimate.seconds(), microseconds(std::hypot(17 * 10, 2 * (10 + 9))));
}

TEST(Algebra, AJointRoundIsOneLaunchAndOneExchangeForAllTheSlices) {
  Machine machine = free_machine(DeviceKind::kCuda, 16);
  machine.constants.submit_seconds = 5e-6;
  machine.interconnect.links[{TransportKind::kPeer, Locality::kGpu, true}] = plain_link(7e-6, 1e30);
  const Job job{life(256, 256, 1),
                {.split = Point{1, 4, 1}, .halo_depth = 1, .overlap = false},
                {.devices_per_rank = 4, .slices = 4, .processors = 4}};
  EXPECT_THAT(estimate_of(machine, job).seconds(), microseconds(5 + 7));
}

TEST(Algebra, AGpuPassIsItsGatesItsBytesAndItsLatency) {
  Machine machine = free_machine(DeviceKind::kCuda, 10);
  Constants& c = machine.constants;
  c.gates_per_second = 128e9;  // A nanosecond for each gate of a block.
  c.shift_gates = 2, c.load_gates = 14, c.finish_blocks = 0.2;
  c.bandwidth = {{{1, 1e11}, {1e6, 1e6 / 55e-6}, {1e9, 1e10}}};
  c.processor_bandwidth = {{{1, 1e10}}};
  c.lone_warp_factor = 0.5, c.row_seconds = 5e-9, c.gate_latency_seconds = 2e-9;
  c.miss_seconds = 80e-9, c.launch_seconds = 2e-6;
  const RunWork run{machine.device,
                    {4, 8, 4, 128},
                    1,
                    {"rule"},
                    {{.gates = 10, .remembered_words = 4, .depth = 4, .shift_pairs = 1}}};
  const PassWork pass{
      .generations = 8, .tasks = 2, .rows = 1000, .longest_rows = 500, .bytes = 1e6, .busy = 10, .working_bytes = 1e6};

  const Estimated estimate = DeviceEstimate(machine, run).pass(pass);
  // A row is 8 x (4 x 10 + 2) + 14 = 350 gates, and there are 1000 + 0.2 x 500 of them: 385 us.
  // One wave starts in 2 us, and has 500 rows, each of 175 + 5 + 8 x 4 x 2 / 4 + 80 / 2 / 4 = 206 ns: 105 us.
  EXPECT_THAT(estimate.logic_seconds + estimate.latency_seconds, microseconds(std::hypot(385, 105) + 2));
  // Half of the megabyte misses the cache, and each multiprocessor moves a tenth of it.
  EXPECT_THAT(estimate.memory_seconds, microseconds(50 + 5 + 10));

  c.sharpness = 1000;
  EXPECT_THAT(DeviceEstimate(machine, run).pass(pass).seconds(), microseconds(385 + 2));
  machine.rule_factors["rule"] = 2;
  EXPECT_THAT(DeviceEstimate(machine, run).pass(pass).seconds(), microseconds(770 + 2));
}

TEST(Algebra, AHostPassSlowsAsRanksCrowdTheCoresAndThenTakeTurns) {
  Machine machine = free_machine(DeviceKind::kCpu, 3);
  Constants& c = machine.constants;
  c.gates_per_second = 1e9, c.shift_gates = 3, c.load_gates = 8, c.tile_seconds = 1e-6, c.row_seconds = 30e-9;
  c.crowding = {{{1, 1}, {2, 1.25}, {3, 1.5}}};
  const auto seconds = [&](Index ranks, int vector_bits) {
    RunWork run{.device = machine.device,
                .cost = {{.gates = 10, .two_input_operations = 20, .shift_pairs = 1}},
                .placement = {.ranks = ranks, .ranks_per_node = ranks}};
    run.device.vector_bits = vector_bits;
    return DeviceEstimate(machine, run).pass({.generations = 4, .tasks = 2, .rows = 100, .words = 1000}).seconds();
  };
  // 1000 words of 4 x (10 + 3) + 8 gates, 2 tiles, and 100 rows of 30 ns.
  EXPECT_THAT(seconds(1, 512), microseconds(60 + 2 + 3));
  EXPECT_THAT(seconds(1, 256), microseconds(100 + 2 + 3));
  EXPECT_THAT(seconds(2, 512), microseconds(65 * 1.25));
  EXPECT_THAT(seconds(6, 512), microseconds(65 * 1.5 * 2));
}

TEST(Algebra, AGpuCopyIsALaunchAndTheLongerOfItsRunsAndItsBytes) {
  Machine machine = free_machine(DeviceKind::kCuda, 10);
  Constants& c = machine.constants;
  c.copy_seconds = 2e-6, c.partial_copy_seconds = 1e-6, c.whole_run_seconds = 4e-9, c.partial_run_seconds = 10e-9;
  c.bandwidth = {{{1, 2e10}}};
  const RunWork run{.device = machine.device};
  const DeviceEstimate device(machine, run);
  EXPECT_THAT(device.copies({.whole_runs = 10'000}, 1e6), microseconds(2 + 4));
  EXPECT_THAT(device.copies({.whole_runs = 10'000, .partial_runs = 5000, .bytes = 1e5}, 1e6),
              microseconds(2 + 1 + 4 + 5 * 4 / 7.0));
  EXPECT_THAT(device.copies({.whole_runs = 10'000, .bytes = 1e6}, 1e6), microseconds(2 + 50));
}

/// Each tile takes 100 us, each copy 1 and the message 50.
class Rounds : public ::testing::Test {
 protected:
  Rounds() {
    c.tile_seconds = 100e-6, c.copy_seconds = 1e-6;
    link = plain_link(18e-6, 8e6);
  }

  Machine machine = free_machine(DeviceKind::kCpu, 2);
  Constants& c = machine.constants;
  Link& link = machine.interconnect.links[kMpiNode];
};

TEST_F(Rounds, WithoutOverlapAddEverythingUp) {
  const StepEstimate estimate = estimate_of(machine, two_strips(4, false));
  EXPECT_THAT(estimate.passes.seconds(), microseconds(100));
  EXPECT_THAT(estimate.packing_seconds, microseconds(2 + 2));
  EXPECT_THAT(estimate.exposed_seconds, microseconds(50));
  EXPECT_THAT(estimate.seconds(), microseconds(154));
  EXPECT_EQ(estimate.redundant_seconds, 0);
}

TEST_F(Rounds, WithOverlapHideTheExchangeBehindTheInteriorAndTheMerge) {
  const StepEstimate estimate = estimate_of(machine, two_strips(4, true));
  EXPECT_THAT(estimate.passes.seconds(), microseconds(2 * 100 + 100));
  EXPECT_THAT(estimate.packing_seconds, microseconds(2 + 2 + 2 + 2));
  EXPECT_THAT(estimate.exposed_seconds, microseconds(0));

  link = plain_link(18e-6, 8e6, {.hidden_share = 0.6});
  EXPECT_THAT(estimate_of(machine, two_strips(4, true)).exposed_seconds, microseconds(20));
  link = plain_link(468e-6, 8e6);
  EXPECT_THAT(estimate_of(machine, two_strips(4, true)).exposed_seconds, microseconds(500 - 102));
}

TEST_F(Rounds, OfTwoPassesRecomputeAMarginInTheFirst) {
  Job job = two_strips(8, false);
  job.layout.halo_depth = 8;
  EXPECT_THAT(estimate_of(machine, job).redundant_seconds,
              microseconds(200 * (1 - 2.0 * 256 * 32 / (256 * 40 + 256 * 32))));
}

TEST_F(Rounds, ThatAreCutShortStillExchangeAWholeHalo) {
  c.drain_seconds = 7e-6;
  Job job = two_strips(23, false);
  EXPECT_THAT(estimate_of(machine, job).seconds(), microseconds(6 * 154 + 7));
  job.overheads.stats_every = 10;
  EXPECT_THAT(estimate_of(machine, job).seconds(), microseconds(7 * 154 + 3 * 7));
}

TEST(Algebra, AGpuWaitsForAHostThatQueuesMoreSlowlyThanItWorks) {
  Machine machine = free_machine(DeviceKind::kCuda);
  Constants& c = machine.constants;
  c.launch_seconds = 1e-6, c.host_graph_seconds = 100e-6, c.host_launch_seconds = 200e-6;
  // Two passes, and a copy round the torus. The passes make one graph.
  Job job{life(256, 64, 8), {.halo_depth = 8, .config = KernelConfig{1, 4, 4, 32}}};
  EXPECT_THAT(estimate_of(machine, job).seconds(), microseconds(100 + 200));
  // Each has a launch, and one wave to start.
  EXPECT_THAT(estimate_of(machine, job).passes.seconds(), microseconds(2 * 2));
  job.placement.graphs = false;
  EXPECT_THAT(estimate_of(machine, job).seconds(), microseconds(3 * 200));
}

TEST_F(Rounds, AndOverheadsMakeTheWholeRun) {
  c.start_seconds = 1, c.mpi_start_seconds = 2, c.setup_seconds = 4, c.setup_cells_per_second = 1024;
  c.pattern_bytes_per_second = 10, c.compile_seconds = 32;
  c.count_seconds = 1, c.count_cells_per_second = 8192;
  c.array_cells_per_second = c.pattern_cells_per_second = c.picture_pixels_per_second = 100;
  c.checkpoint_seconds = 1, c.checkpoint_bytes_per_second = 512, c.storage_bytes_per_second = 4096;
  machine.interconnect.node_sums = {{{2, 20e-6}}};
  Job job = two_strips(40, false);
  job.overheads = {.stats_every = 20,
                   .pattern_input_bytes = 160,
                   .array_cells = 100,
                   .pattern_output_cells = 200,
                   .picture_pixels = 400,
                   .snapshot_bytes = 4096,
                   .checkpoint_every_seconds = 700e-6};

  const Forecast result = forecast(machine, job);
  EXPECT_THAT(result.step_seconds, microseconds(10 * 154));
  EXPECT_DOUBLE_EQ(result.parts.startup_seconds, 1 + 2 + 4 + 8192 / 1024.0 + 16);
  EXPECT_DOUBLE_EQ(result.checkpoint_seconds, 1 + 2048 / 1024.0);
  // Three counts, each with two sums; three files; a snapshot; and a checkpoint that outlasts the stepping.
  const double output = 3 * (1 + 1 + 2 * 20e-6) + (1 + 2 + 4) + (1 + 4) + 3;
  EXPECT_DOUBLE_EQ(result.parts.output_seconds, output);
  EXPECT_DOUBLE_EQ(result.total_seconds, 1540e-6 + 31 + 32 + output);
  EXPECT_DOUBLE_EQ(result.node_hours, result.total_seconds / 3600);
  EXPECT_EQ(result.bottleneck, "start-up, then the logic rate");

  c.storage_bytes_per_second = 256;
  job.overheads = {.starts_process = false, .compiles = false};
  EXPECT_DOUBLE_EQ(forecast(machine, job).checkpoint_seconds, 1 + 8);
  EXPECT_DOUBLE_EQ(forecast(machine, job).total_seconds, 1540e-6 + 4 + 8);
}

}  // namespace
}  // namespace halocell::test
