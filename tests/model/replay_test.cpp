// Tables, links and the replay of rounds, on cases small enough to work by hand.
#include "model/core/round.hpp"
#include "tests/model/jobs.hpp"

namespace halocell::test {
namespace {

using namespace model;

TEST(Curves, AreStraightBetweenEntriesAndNeverFallPastTheLast) {
  const Curve rising{{{2, 10}, {8, 16}}};
  EXPECT_DOUBLE_EQ(rising.at(0), 10);
  EXPECT_DOUBLE_EQ(rising.at(4), 12);
  EXPECT_DOUBLE_EQ(rising.at(10), 18);
  EXPECT_DOUBLE_EQ(rising.by_doublings(4), 13);
  EXPECT_DOUBLE_EQ(rising.by_doublings(16), 19);
  EXPECT_DOUBLE_EQ(rising.within(16), 16);
  EXPECT_DOUBLE_EQ((Curve{{{2, 10}, {8, 4}}}).at(100), 4);
}

TEST(Links, InterpolateAmongSendersAndMessages) {
  const auto row = [](Index senders, Index messages, double seconds) {
    return Link::Row{senders, messages, {{{0, seconds}}}, {{{0, seconds / 2}}}, seconds / 10};
  };
  const ExchangeTime time = Link{{row(2, 2, 10), row(2, 8, 40), row(8, 2, 70), row(8, 8, 100)}}.exchange(4, 4, 0);
  EXPECT_DOUBLE_EQ(time.alone_seconds, 40);
  EXPECT_DOUBLE_EQ(time.beside_seconds, 20);
  EXPECT_DOUBLE_EQ(time.host_seconds, 4);
}

TEST(Links, HaveAPortThatAddsNothingToWhatWasMeasuredThroughIt) {
  const Curve measured{{{224, 25e-6}, {3584, 310e-6}, {57344, 4900e-6}, {229376, 20300e-6}}};
  Interconnect interconnect;
  interconnect.links[kMpiNetwork] = estimated_link(measured, {});
  for (const double bytes : {224.0, 1340.0, 57344.0}) {
    const Round round{.messages = {{{kMpiNetwork, bytes}}}, .nodes = 2};
    EXPECT_THAT(time_round(interconnect, round).seconds(), microseconds(1e6 * measured.at(bytes)));
  }
}

TEST(Sums, AddTheTableOfANodeToThatOfTheNetwork) {
  const Interconnect interconnect{.node_sums = {{{2, 1}, {8, 3}}}, .network_sums = {{{2, 10}, {4, 30}}}};
  EXPECT_EQ(interconnect.sum_seconds(1, 1), 0);
  EXPECT_DOUBLE_EQ(interconnect.sum_seconds(4, 8), 2 + 50);
}

/// Two ranks of a node each receive two messages over the network, of 100 and 200 us alone.
class TwoRanksOnAPort : public ::testing::Test {
 protected:
  TwoRanksOnAPort() { interconnect.links[kMpiNetwork] = plain_link(10e-6, 1e9, {0, 0, 1e-6}); }
  RoundTime time() const {
    Round both = round;
    both.messages = {messages, messages};
    return time_round(interconnect, both);
  }

  Interconnect interconnect{.staging = message_curve(5e-6, 1e10)};
  Round round{.nodes = 2};
  std::vector<RoutedMessage> messages{{kMpiNetwork, 1e5, 2}, {kMpiNetwork, 2e5, -2}};
};

TEST_F(TwoRanksOnAPort, PayOneLatencyAndQueueTheirBytes) {
  EXPECT_THAT(time().exposed_seconds, microseconds(10 + 600));
  EXPECT_FALSE(time().exchange.is_bound_by_latency);
  EXPECT_EQ(time().exchange.route, kMpiNetwork);
}

TEST_F(TwoRanksOnAPort, GainFromASecondPortAndNotFromAThird) {
  for (const double ports : {2, 3}) {
    interconnect.ports_per_node = ports;
    EXPECT_THAT(time().seconds(), microseconds(10 + 1 + 300));
  }
}

TEST_F(TwoRanksOnAPort, StageAllTheirMessagesDownAndUpAtOnce) {
  interconnect.ports_per_node = 2;
  round.is_staged = true;
  EXPECT_THAT(time().seconds(), microseconds(311 + 2 * (5 + 10 + 20)));
}

TEST_F(TwoRanksOnAPort, WaitForTheSlowestRoute) {
  constexpr Route kPeer{TransportKind::kPeer, Locality::kNode};
  interconnect.links[kPeer] = plain_link(700e-6, 1e9);
  messages.push_back({kPeer, 1000});
  EXPECT_THAT(time().exchange.seconds, microseconds(701));
  EXPECT_TRUE(time().exchange.is_bound_by_latency);
}

TEST_F(TwoRanksOnAPort, HideTheExchangeOnlyBehindTheStageThatRunsBesideIt) {
  round.schedule.device_seconds = {50e-6, 400e-6, 20e-6};
  EXPECT_THAT(time().work_seconds, microseconds(470));
  EXPECT_THAT(time().exposed_seconds, microseconds(610 - 400));
  round.schedule.device_seconds[1] = 700e-6;
  EXPECT_THAT(time().exposed_seconds, microseconds(0));
}

/// A ring of blocks that take a second, and whose messages take no time.
model::Schedule ring(std::size_t count, double all_blocks, const Spread& spread) {
  model::Schedule schedule{.all_blocks = all_blocks, .device_seconds = {1, 0, 0}, .spread = spread};
  for (std::size_t i = 0; i < count; ++i)
    schedule.blocks.push_back({i, i, i, {{.sources = {(i + 1) % count, (i + count - 1) % count}}}});
  return schedule;
}

TEST(Replay, GoesAtThePaceOfTheSlowestOfAllDevices) {
  EXPECT_NEAR(expected_greatest(2), 0.564, 0.03);
  EXPECT_NEAR(expected_greatest(1000), 3.241, 0.03);
  EXPECT_NEAR(replay(ring(8, 1000, {.lasting = 0.1})), 1.324, 0.003);
}

TEST(Replay, OfJitterLevelsOffAmongNeighboursAndNotAtSums) {
  Spread spread{std::vector(15, 0.9)};
  spread.jitter.push_back(2.5);
  const double few = replay(ring(32, 32, spread));
  EXPECT_GT(few, 1.1);
  EXPECT_NEAR(replay(ring(64, 4096, spread)), few, 0.06);
  model::Schedule summed = ring(64, 4096, spread);
  summed.rounds_between_sums = 1;
  summed.sum_seconds = 0.5;
  EXPECT_NEAR(replay(summed), 2.5 + 0.5, 1e-9);
}

}  // namespace
}  // namespace halocell::test
