// Every test here runs on all ranks, however many there are. None may leave early on some of them.
#include <halocell/simulation.hpp>

#include <thread>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/progress.hpp"
#include "comm/communicator.hpp"
#include "device/host/host_device.hpp"
#include "device/host/host_machine.hpp"
#include "rules/catalogue.hpp"
#include "simulation/devices.hpp"
#include "simulation/planning.hpp"
#include "tests/engine/naive_seams.hpp"
#include "tests/engine/quiet_twins.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/staged_balancing.hpp"

namespace halocell::test {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;
using ::testing::StrEq;
using ::testing::ThrowsMessage;

class Mpi : public ::testing::Test {
 protected:
  // So that an exception on one rank fails the others' test, instead of hanging it.
  Mpi() { world.set_stall_deadline(90); }

  /// What the ranks make of an error on `culprit`.
  static std::string told_by(int culprit, const std::string& text) {
    return culprit == 0 ? text : fmt::format("rank {}: {}", culprit, text);
  }

  /// The last rank is silent if `one_stalls`; any others answer until the first rank has given up.
  std::string complaint_of_first_rank(bool one_stalls) const {
    world.set_stall_deadline(world.is_root() ? 0.01 : 0);
    std::string complaint;
    try {
      if (world.is_root()) world.wait([] { return false; }, "a miracle");
    } catch (const Failure& failure) {
      complaint = failure.what();
    }
    comm::Requests given_up;
    comm::check_mpi(MPI_Ibarrier(MPI_COMM_WORLD, given_up.add()));
    world.set_stall_deadline(0);
    if (one_stalls && world.rank() == last) comm::poll_until([&] { return given_up.done(); });
    world.wait(given_up, "the first rank");
    return world.broadcast(complaint);
  }

  void expect_message_round_the_ring(std::size_t bytes, std::size_t piece_bytes) const {
    // The period is prime, so that a piece in the wrong place shows.
    const auto message_of = [&](int rank) {
      std::string message;
      message.reserve(bytes);
      for (int i = 0; i < 251 && message.size() < bytes; ++i) message += static_cast<char>(i + rank + 1);
      while (message.size() < bytes) message.append(message, 0, bytes - message.size());
      return message;
    };
    const int before = (world.rank() + last) % world.size();
    std::string received(bytes, '\0');
    {
      const std::string sent = message_of(world.rank());
      comm::Requests requests(piece_bytes);
      requests.receive(world.communicator(), before, 0, std::as_writable_bytes(std::span(received)));
      requests.send(world.communicator(), (world.rank() + 1) % world.size(), 0, std::as_bytes(std::span(sent)));
      world.wait(requests, "the message");
    }
    EXPECT_TRUE(received == message_of(before)) << bytes << " bytes";
  }

  const comm::World world{MPI_COMM_WORLD};
  const int last = world.size() - 1;
};

using LongMpi = Mpi;

class GpuMpi : public Mpi {
 protected:
  void SetUp() override { SKIP_WITHOUT_GPU(); }
};

class GpuNccl : public Mpi {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_GPU();
    if (const auto why = comm::why_no_nccl()) GTEST_SKIP() << *why;
    if (world.size() == 1) GTEST_SKIP() << "needs two ranks";
  }
};

TEST_F(Mpi, RanksOnMixedCpusPlanForTheOldest) {
  const std::vector<HostTarget> targets = known_host_targets();
  const HostTarget& own = world.rank() == last ? targets.back() : targets.front();
  Devices devices;
  devices.push_back(open_host_device({DeviceKind::kCpu, "A processor", own.name, 1, 0, own.vector_bits}));
  const Plan plan = simulation::make_plan({rules::parse_rule("Life"), {512, 512, 1}}, {}, devices, world);
  EXPECT_EQ(plan.device().target, targets.back().name);
  EXPECT_EQ(plan.device().vector_bits, targets.back().vector_bits);
}

TEST_F(Mpi, ReductionsTakeInEveryRankAndAll64Bits) {
  EXPECT_EQ(world.max(world.rank() - 0.5), last - 0.5);
  std::array<std::uint64_t, 2> values{1, (std::uint64_t{1} << 60) + 1};
  world.sum(values);
  EXPECT_EQ(values[0], world.size());
  EXPECT_EQ(values[1], world.size() * ((std::uint64_t{1} << 60) + 1));
}

TEST_F(Mpi, TextsOfAnyLengthAreBroadcastAndGathered) {
  const auto text_of = [](int rank) { return std::string(std::size_t{5000} * rank, static_cast<char>('a' + rank)); };
  EXPECT_EQ(world.broadcast(text_of(world.rank()), last), text_of(last));
  const std::vector<std::string> all = world.all_gather(text_of(world.rank()));
  for (int rank = 0; rank <= last; ++rank) EXPECT_EQ(all.at(rank), text_of(rank));
}

TEST_F(Mpi, RanksOfOneHostMakeANode) {
  EXPECT_EQ(world.node().size(), std::ranges::count(world.all_gather(host_name()), host_name()));
}

TEST_F(Mpi, MessagesWithinANodeAreNeverCutForTcp) {
  EXPECT_THAT(comm::ranks_over_tcp(world, "no-such-folder"), ::testing::Each(false));
}

TEST_F(Mpi, ACheckpointMayOutlastTheDeadlineWhileItGetsOn) {
  if (world.size() != 2) GTEST_SKIP() << "it takes seconds, so it is only tried on two ranks";
  world.set_stall_deadline(0.5);
  EXPECT_NO_THROW(world.patiently([&] {
    // Longer than a silent rank is given.
    for (const Stopwatch working; world.rank() == last && working.seconds() < 6;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      ProgressListener::note_progress();
    }
  }));
}

TEST_F(Mpi, BadInputOnOneRankIsThrownOnAll) {
  const auto refuse_on_last = [&] {
    world.agree([&] {
      if (world.rank() == last) throw InputError("no such file");
    });
  };
  EXPECT_THAT(refuse_on_last, ThrowsMessage<InputError>(StrEq(told_by(last, "no such file"))));
  EXPECT_THROW(refuse_on_last(), comm::SharedByAllRanks);
  EXPECT_NO_THROW(world.agree([] {}));
  EXPECT_THAT([&] { world.on_root([] { throw std::bad_alloc(); }); }, ThrowsMessage<InputError>(HasSubstr("memory")));
}

TEST_F(Mpi, OfSeveralErrorsAllThrowTheLowestRanks) {
  const int lowest = last / 2;
  const auto fail = [&] {
    if (world.rank() == lowest) throw std::runtime_error("a fault");
    if (world.rank() > lowest) throw InputError("bad input");
  };
  EXPECT_THAT([&] { world.agree(fail); }, ThrowsMessage<Failure>(StrEq(told_by(lowest, "a fault"))));
}

TEST_F(Mpi, AMessageCutInPiecesArrivesWhole) {
  for (const std::size_t bytes : {0, 1, 9999, 10000, 10001, 123456}) expect_message_round_the_ring(bytes, 10000);
}

TEST_F(LongMpi, AMessageOverTwoGibibytesArrivesWhole) {
  expect_message_round_the_ring((std::size_t{1} << 31) + 12345, comm::Requests::kPieceBytes);
}

TEST_F(Mpi, TheWatchdogNamesTheSilentRankAndNotThoseThatOnlyWait) {
  if (world.size() != 3) GTEST_SKIP() << "a roll call takes seconds, so it is only tried on three ranks";
  const std::string host = world.broadcast(host_name(), last);
  EXPECT_THAT(complaint_of_first_rank(true), StartsWith("rank 2 on " + host + " died or stalled"));
}

TEST_F(Mpi, TheWatchdogBlamesNoRankIfAllAnswer) {
  if (world.size() == 1) GTEST_SKIP() << "needs two ranks";
  EXPECT_THAT(complaint_of_first_rank(false), HasSubstr("for a miracle. Every rank answers"));
}

TEST_F(Mpi, DeliversEveryGhostCellOfOneOrSeveralBlocksARank) {
  for (const int slices : {1, 2, 3}) Rig(DeviceKind::kCpu, slices, world, TransportKind::kMpi).expect_right_halos();
}

TEST_F(Mpi, SkipsWithNoChangeToACell) {
  double skipped = 0;
  for (const int slices : {1, 2}) {
    const Rig rig(DeviceKind::kCpu, slices, world);
    for (std::uint64_t seed = 0; seed < 4; ++seed)
      skipped += expect_same_when_skipping(rig, quiet_cases()[seed % 2], seed);
  }
  EXPECT_GT(skipped, 0);
}

TEST_F(Mpi, LeavesOutTheMessagesThatHaveNotChanged) {
  const auto device = open_host_device(describe_host(DeviceKind::kCpu, 1));
  const auto stream = device->make_stream(Device::Priority::kNormal);
  // Each rank has two blocks, and each block sends a byte to the next.
  const Index blocks = Index{2} * world.size();
  std::array<std::byte, 2> sent{};
  std::array<std::byte, 2> received{};
  Devices devices;
  std::vector<comm::Endpoint> ends;
  for (const int i : {0, 1}) {
    const Index block = Index{2} * world.rank() + i;
    devices.push_back(open_host_device(device->description()));
    ends.push_back({block,
                    devices.back().get(),
                    stream.get(),
                    &sent.at(i),
                    &received.at(i),
                    {{(block + 1) % blocks, 0, 1}},
                    {{(block + blocks - 1) % blocks, 0, 1}}});
  }
  comm::Exchange exchange(ends, comm::connect({}, devices, world), world);
  for (const int silent : {0, 1}) {
    sent.fill(static_cast<std::byte>(1 + silent));
    exchange.start(false, [&](Index /*sender*/, Index receiver) { return receiver % 2 == silent; });
    exchange.finish();
  }
  EXPECT_EQ(received, (std::array{std::byte{2}, std::byte{1}}));
}

TEST_F(Mpi, DeliversEveryGhostCellTogetherWithPeerCopies) { Rig(DeviceKind::kCpu, 3, world).expect_right_halos(); }

TEST_F(Mpi, JoinsTwistedAndShiftedEdges) {
  for (const int slices : {1, 2}) expect_naive_surfaces(Rig(DeviceKind::kCpu, slices, world), slices);
}

TEST_F(Mpi, GivesTheNaiveCells) {
  Rig(DeviceKind::kCpu, 1, world).expect_naive_cells({.count = 8, .rules = 2});
  Rig(DeviceKind::kCpu, 2, world).expect_naive_cells({.count = 4, .rules = 2});
  Rig(DeviceKind::kReference, 3, world, TransportKind::kMpi).expect_naive_cells({.count = 2});
}

TEST_F(Mpi, IsChosenBetweenCpuRanksWithPeerCopiesInsideThem) {
  const Problem problem{rules::parse_rule("Life"), {64, 64, 1}};
  const Rig one_block(DeviceKind::kReference, 1, world);
  const Rig two_blocks(DeviceKind::kReference, 2, world);
  EXPECT_EQ(one_block.simulate(problem, {})->transport(), last > 0 ? "mpi" : "none");
  EXPECT_EQ(two_blocks.simulate(problem, {})->transport(), last > 0 ? "peer+mpi" : "peer");
}

TEST_F(Mpi, RanksWithUnequalCountsOfDevicesAreRefused) {
  if (world.size() == 1) GTEST_SKIP() << "needs two ranks";
  EXPECT_THAT([&] { Rig(DeviceKind::kCpu, world.rank() == last ? 2 : 1, world).splits(); },
              is_refused_with(told_by(last, "every rank needs equally many devices")));
}

// Processes take turns on a GPU that they share, at some milliseconds a turn, so these draw less.

TEST_F(GpuMpi, DeliversEveryGhostCell) {
  Rig(DeviceKind::kCuda, 1, world, TransportKind::kMpi).expect_right_halos();
  if (world.size() <= 2) Rig(DeviceKind::kCuda, 3, world, TransportKind::kMpi).expect_right_halos();
}

TEST_F(GpuMpi, GivesTheNaiveCellsAloneAndTogetherWithPeerCopies) {
  Rig(DeviceKind::kCuda, 1, world, TransportKind::kMpi).expect_naive_cells({.count = 4, .rules = 2});
  Rig(DeviceKind::kCuda, 2, world).expect_naive_cells({.count = 2, .rules = 2});
}

TEST_F(GpuMpi, JoinsTwistedAndShiftedEdges) { expect_naive_surfaces(Rig(DeviceKind::kCuda, 1, world), 1); }

TEST_F(GpuNccl, DeliversEveryGhostCell) { Rig(DeviceKind::kCuda, 1, world, TransportKind::kNccl).expect_right_halos(); }

TEST_F(GpuNccl, GivesTheNaiveCells) {
  Rig(DeviceKind::kCuda, 1, world, TransportKind::kNccl).expect_naive_cells({.count = 2, .rules = 2});
}

TEST_F(GpuMpi, SkipsWithNoChangeToACell) {
  EXPECT_GT(expect_same_when_skipping(Rig(DeviceKind::kCuda, 1, world, TransportKind::kMpi), quiet_cases().front(), 1),
            0);
}

TEST_F(GpuNccl, SkipsWithNoChangeToACell) {
  EXPECT_GT(expect_same_when_skipping(Rig(DeviceKind::kCuda, 1, world, TransportKind::kNccl), quiet_cases().front(), 1),
            0);
}

TEST_F(GpuNccl, IsChosenBetweenRanksThatHaveAGpuEach) {
  Reporter silent;
  const Devices devices = simulation::open_devices({.backend = DeviceKind::kCuda}, world, silent);
  EXPECT_EQ(comm::connect({}, devices, world).kind, TransportKind::kNccl);
  EXPECT_EQ(comm::connect({.avoids_nccl = true}, devices, world).kind, TransportKind::kMpi);
}

/// Only the last rank has anything to say.
struct LastRank final : api::Observer {
  bool fails = false;
  bool has_seen_enough = false;

  void observe(api::Simulation& simulation) override {
    const api::Communicator& ranks = simulation.communicator();
    has_seen_enough = ranks.rank() == ranks.size() - 1 && simulation.generation() == 6;
    ranks.on_root([&] {
      if (fails) throw std::runtime_error("the log is full");
    });
  }
  bool ends_run() const override { return has_seen_enough; }
};

TEST_F(Mpi, OneRanksInterruptStopsAllAtOneGenerationFromWhichTheyGoOn) {
  struct Impatient final : Reporter {
    bool wants_interrupt() override { return true; }
  } reporter;
  const api::RunSpec spec{{.rule = "ising", .size = {64, 32}, .soup = 0.5},
                          {.backend = api::Backend::kReference, .threads = 1}};
  const bool is_last = world.rank() == world.size() - 1;
  api::Simulation ising =
      api::Simulation::open(spec, {MPI_COMM_WORLD, is_last ? &reporter : nullptr}, {.endless = true});
  EXPECT_THROW(ising.advance(Index{1} << 40), api::Interrupted);
  const Index stopped = ising.generation();
  EXPECT_EQ(world.max(real(stopped)), -world.max(-real(stopped)));

  api::Simulation alone(spec.problem, spec.layout);
  alone.advance(stopped);
  for (api::Simulation* each : {&ising, &alone}) {
    each->set_parameters({{"temperature", 1}});
    // The reporter is as impatient as ever.
    while (each->generation() < stopped + 3) {
      try {
        each->advance(1);
      } catch (const api::Interrupted&) {
      }
    }
  }
  EXPECT_EQ(ising.checksum(), alone.checksum());
  EXPECT_EQ(ising.picture().rgb, alone.picture().rgb);
}

TEST(ParametersOnRanks, ANewKernelGetsEachRanksCells) {
  const api::Problem problem{.rule = "potts", .parameters = {{"q", 4}}, .size = {64, 32}};
  const api::Layout layout{.backend = api::Backend::kReference, .threads = 1};
  api::Simulation shared(problem, layout, MPI_COMM_WORLD);
  api::Simulation alone(problem, layout);
  for (api::Simulation* each : {&shared, &alone}) {
    EXPECT_THAT(
        [&] {
          each->set_parameters({{"q", 3}});
        },
        ::testing::Throws<api::Error>(::testing::Property(&api::Error::is_on_all_ranks, true)));
    each->advance(3);
    each->set_parameters({{"q", 5}});
    each->advance(3);
  }
  EXPECT_EQ(shared.checksum(), alone.checksum());
}

TEST_F(Mpi, RanksMoveTheirCutsTogetherAndCheckpointUnevenBlocks) {
  const TemporaryFolder folder;
  const std::string checkpoint = world.broadcast((folder / "run.h5").string());
  const auto setup = [](Index steps) {
    return simulation::resolve({.size = Sourced{"90x70"}, .steps = steps, .soup = Soup{0.4}});
  };
  simulation::RunOptions options{.devices = {.backend = DeviceKind::kReference, .threads = 1}};
  Reporter silent;
  const Totals wanted = simulation::run(setup(30), options, comm::World(), silent).totals;
  options.layout = {.split = world.size() == 4 ? Point{2, 2, 1} : Point{world.size(), 1, 1}, .halo_depth = 3};
  options.outputs.checkpoint = {.path = checkpoint, .resume = true};
  {
    simulation::Run run(setup(24), options, world, silent);
    std::vector<double> slowness(world.size(), 1);
    slowness.front() = 4;
    run.add(std::make_unique<StagedBalancing>(run, slowness), false);
    EXPECT_EQ(run.finish().balance.has_value(), world.size() > 1);
  }
  const Record resumed = simulation::run(setup(30), options, world, silent);
  EXPECT_EQ(resumed.start_generation, 24);
  EXPECT_EQ(resumed.totals, wanted);
  world.barrier();
}

TEST(ObserverOnRanks, OneRanksEndOrFailureIsEveryones) {
  const auto run_with = [](bool fails) {
    api::Simulation life({.size = {70, 30}, .soup = 0.4}, {.backend = api::Backend::kReference, .threads = 1},
                         MPI_COMM_WORLD);
    const auto observer = std::make_shared<LastRank>();
    observer->fails = fails;
    life.add(observer, api::Trigger::every(3));
    life.advance(20);
    return life.generation();
  };
  EXPECT_EQ(run_with(false), 6);
  EXPECT_THAT([&] { run_with(true); },
              ::testing::Throws<api::Error>(::testing::Property(&api::Error::is_on_all_ranks, true)));
}

}  // namespace
}  // namespace halocell::test
