// Measures a link by the engine's own exchange, alone and beside a real kernel.
#include <algorithm>
#include <cmath>

#include "engine/engine.hpp"
#include "kernels/utility/peaks.hpp"
#include "measure/probes.hpp"
#include "rules/catalogue.hpp"

namespace halocell::measure {
namespace {

using engine::Block;

constexpr Index kSmallestBytes = 224;

/// Life between dead edges, so that a round is two passes and no copy. A GPU's passes are deep and its cells stay in
/// the cache, or slices would take longer whenever an exchange kept them in step.
Plan plan_of_work(const DeviceDescription& device) {
  const bool gpu = device.kind == DeviceKind::kCuda;
  const Problem problem{rules::parse_rule("Life"),
                        {gpu ? 8192 : 1024, gpu ? 40 * Index{device.processors} : 256, 1},
                        all_axes(Boundary::kDead),
                        1 << 20};
  const KernelConfig config = gpu ? KernelConfig{1, 24, 4, 128} : Plan(problem, {}, device).config();
  return {problem, {.halo_depth = 2 * config.fused_steps, .config = config}, device};
}

struct Trial {
  /// Of all a device's messages together.
  Index bytes = 0;
  Index messages = 0;
  /// Rounds of Life in each round of the trial.
  Index work = 0;
  bool is_beside = false;
  /// For a GPU: in place of work, the launches of the shortest real round, with nothing to do.
  bool is_bare = false;
};

/// For one round. The last two are the host's time to queue its parts.
struct Times {
  double seconds = 0;
  double work_host_seconds = 0;
  double exchange_host_seconds = 0;
};

class LinkProbe {
 public:
  LinkProbe(const Devices& devices, const comm::World& world, const model::Route& route, Index largest_bytes)
      : devices_(devices),
        world_(world),
        route_(route),
        connection_(comm::connect({route.transport}, devices, world)),
        plan_(plan_of_work(devices.front()->description())) {
    world.agree([&] {
      for (const auto& device : devices) {
        blocks_.push_back(
            std::make_unique<Block>(plan_, 0, *device, kernels::load_kernels(plan_, KernelCache(), *device)));
        blocks_.back()->access().seed(blocks_.back()->cells(), blocks_.back()->owned(), {});
        if (is_gpu()) idlers_.push_back(std::make_unique<kernels::Copier>(*device, KernelCache(), kSmallestBytes));
        for (auto& buffers : buffers_) buffers.push_back(device->allocate(largest_bytes));
        for (auto& ends : ends_) ends.push_back(device->make_event(Device::Timing::kUntimed));
      }
    });
    // Each half sends to the other: the two nodes, or else the first and the last devices.
    const Index leader = world.node().broadcast_value(Index{world.rank()});
    const auto leaders = world.all_gather_values(std::vector(devices.size(), leader));
    const Index count = world.size() * std::ssize(devices);
    for (Index block = 0; block < count; ++block) {
      const bool is_first = route.locality == model::Locality::kNetwork ? leaders[block / devices.size()].front() == 0
                                                                        : 2 * block < count;
      halves_[is_first ? 0 : 1].push_back(block);
    }
  }

  bool is_gpu() const { return plan_.device().kind == DeviceKind::kCuda; }
  Index senders() const { return std::ssize(halves_[0]) * (route_.locality == model::Locality::kNetwork ? 1 : 2); }

  std::unique_ptr<comm::Exchange> connect(const Trial& trial) {
    std::vector<comm::Endpoint> endpoints;
    for (std::size_t i = 0; i < blocks_.size(); ++i) {
      const auto block = static_cast<Index>(world_.rank() * blocks_.size() + i);
      const std::vector<Message> messages = messages_of(block, trial);
      endpoints.push_back({block, devices_[i].get(), &blocks_[i]->stream(), buffers_[0][i].get(), buffers_[1][i].get(),
                           messages, messages});
    }
    auto exchange = std::make_unique<comm::Exchange>(endpoints, connection_, world_);
    batch(*exchange, {}, {trial.bytes, trial.messages}, 1);
    return exchange;
  }

  model::ExchangeTime time(Index bytes, Index messages) {
    const std::unique_ptr<comm::Exchange> exchange = connect({bytes, messages});
    const double once = world_.max(batch(*exchange, {}, {bytes, messages}, 2).seconds);
    // Enough work to hide both the transfer and the host's queueing.
    constexpr double kLeastWorkSeconds = 1e-4;
    const auto work =
        static_cast<Index>(std::ceil(std::max(1.3 * once, kLeastWorkSeconds) / work_seconds(*exchange, 1)));
    const double beside = median(*exchange, {bytes, messages, work, true}, work_seconds(*exchange, work)).seconds;
    model::ExchangeTime time{.beside_seconds = std::max(beside - work_seconds(*exchange, work), 0.0)};
    const Times bare = median(*exchange, {.bytes = bytes, .messages = messages, .is_bare = is_gpu()}, once);
    if (!is_gpu()) return {bare.seconds, time.beside_seconds};

    const Times after_work = median(*exchange, {bytes, messages, work}, once + beside);
    // The launches of one graph are issued one by one, whichever device they are for.
    time.host_seconds = (route_.in_graph ? bare.seconds : after_work.exchange_host_seconds) / real(std::ssize(blocks_));
    // MPI's host waits for each exchange, so its queueing holds the device up, and the model counts that itself.
    // Other hosts run ahead, but only of enough work.
    const double alone = route_.transport == TransportKind::kMpi
                             ? bare.seconds - bare.work_host_seconds - after_work.exchange_host_seconds
                             : after_work.seconds - work_seconds(*exchange, work);
    time.alone_seconds = std::max(alone, 0.0);
    return time;
  }

 private:
  using Works = std::vector<Stream::Work>;

  std::vector<Message> messages_of(Index block, const Trial& trial) const {
    const bool is_first = std::ranges::count(halves_[0], block) > 0;
    const std::vector<Index>& own = halves_[is_first ? 0 : 1];
    const Index place = std::ranges::find(own, block) - own.begin();
    const Index each = std::max<Index>(round_down(trial.bytes / trial.messages, 4), 4);
    std::vector<Message> messages;
    for (Index i = 0; i < trial.messages; ++i) {
      const Index there = is_first ? place + i : place - i;
      messages.push_back({halves_[is_first ? 1 : 0][there - round_down(there, std::ssize(own))], 0, each});
    }
    std::ranges::sort(messages, {}, &Message::peer);
    for (Index i = 0; i < trial.messages; ++i) messages[i].offset_bytes = i * each;
    return messages;
  }

  void launch_work(std::size_t index, const Trial& trial) const {
    Block& block = *blocks_[index];
    for (Index i = 0; i < trial.work; ++i) block.queue_launches(Block::kBefore, plan_.halo_depth());
    for (int i = 0; i < (trial.is_bare ? 2 : 0); ++i) idlers_[index]->launch_empty(block.stream());
  }

  double work_seconds(comm::Exchange& exchange, Index work) {
    if (work > 0 && !work_seconds_.contains(work))
      work_seconds_[work] =
          median(exchange, {.work = work}, work == 1 ? 1e-4 : real(work) * work_seconds(exchange, 1)).seconds;
    return work > 0 ? work_seconds_.at(work) : 0;
  }

  /// Of a few batches, each of some milliseconds.
  Times median(comm::Exchange& exchange, const Trial& trial, double expected_seconds) {
    constexpr double kBatchSeconds = 2e-3;
    const bool is_joined = route_.in_graph && trial.messages > 0;
    Works works;
    for (std::size_t i = 0; i < blocks_.size() && (trial.work > 0 || trial.is_bare); ++i) {
      const Stream::Work launches = [this, i, &trial] { launch_work(i, trial); };
      works.push_back(is_joined ? launches : blocks_[i]->stream().capture(launches));
    }
    std::optional<engine::MultiDeviceGraph> graph;
    if (is_joined) graph.emplace(blocks_, [&] { queue_round(exchange, works, trial); });
    const bool is_slow = expected_seconds > kBatchSeconds;
    const Index rounds = std::clamp<Index>(std::llround(kBatchSeconds / expected_seconds), is_slow ? 3 : 8, 200);
    std::vector<Times> all(is_slow ? 3 : 5);
    for (Times& each : all) each = batch(exchange, works, trial, rounds, graph ? &*graph : nullptr);
    const auto middle = [&](double Times::*part) {
      std::vector<double> values(all.size());
      std::ranges::transform(all, values.begin(), part);
      return world_.max(model::quantile(values, 0.5));
    };
    return {middle(&Times::seconds), middle(&Times::work_host_seconds), middle(&Times::exchange_host_seconds)};
  }

  Times queue_round(comm::Exchange& exchange, const Works& works, const Trial& trial) const {
    Times times;
    const auto timed = [](double& seconds, const auto& call) {
      const Stopwatch queueing;
      call();
      seconds += queueing.seconds();
    };
    const auto work = [&] { std::ranges::for_each(works, [](const Stream::Work& each) { each(); }); };
    if (!trial.is_beside) timed(times.work_host_seconds, work);
    if (trial.messages > 0) timed(times.exchange_host_seconds, [&] { exchange.start(); });
    if (trial.is_beside) timed(times.work_host_seconds, work);
    // MPI's finish is a wait, and no queueing.
    if (trial.messages > 0)
      timed(route_.transport == TransportKind::kMpi ? times.seconds : times.exchange_host_seconds,
            [&] { exchange.finish(); });
    timed(times.work_host_seconds, [&] {
      for (std::size_t i = 0; i < (trial.is_bare ? blocks_.size() : 0); ++i)
        idlers_[i]->launch_empty(blocks_[i]->stream());
    });
    return times;
  }

  /// As the engine queues its rounds.
  Times batch(comm::Exchange& exchange, const Works& works, const Trial& trial, Index rounds,
              engine::MultiDeviceGraph* graph = nullptr) {
    const auto wait_for = [&](Index round) {
      for (const auto& end : ends_[round % ends_.size()]) exchange.wait(*end);
    };
    world_.barrier();
    Times sums;
    std::optional<Stopwatch> running;
    // The first round lines the devices up.
    for (Index round = 0; round <= rounds; ++round) {
      const Stopwatch asking;
      wait_for(round);
      const double asking_seconds = asking.seconds();
      Times times;
      if (graph != nullptr)
        graph->queue(false);
      else
        times = queue_round(exchange, works, trial);
      const Stopwatch recording;
      for (std::size_t i = 0; i < (graph != nullptr ? 1 : blocks_.size()); ++i)
        blocks_[i]->stream().record(*ends_[round % ends_.size()][i]);
      times.work_host_seconds += asking_seconds + recording.seconds();
      if (round == 0) {
        wait_for(0);
        running.emplace();
        continue;
      }
      sums.work_host_seconds += times.work_host_seconds / real(rounds);
      sums.exchange_host_seconds += times.exchange_host_seconds / real(rounds);
    }
    wait_for(rounds);
    sums.seconds = running->seconds() / real(rounds);
    return sums;
  }

  const Devices& devices_;
  const comm::World& world_;
  model::Route route_;
  comm::Connection connection_;
  Plan plan_;
  std::vector<std::unique_ptr<Block>> blocks_;
  std::vector<std::unique_ptr<kernels::Copier>> idlers_;
  /// To send and to receive, by device.
  std::array<std::vector<Buffer>, 2> buffers_;
  std::array<std::vector<std::unique_ptr<Event>>, engine::Engine::kRoundsAhead> ends_;
  std::array<std::vector<Index>, 2> halves_;
  std::map<Index, double> work_seconds_;
};

}  // namespace

void measure_link(const Devices& devices, const comm::World& world, const model::Route& route, model::Link& link) {
  constexpr double kLongestSeconds = 0.012;
  const Index largest_bytes = kSmallestBytes << (world.size() > 1 ? 16 : 14);
  LinkProbe probe(devices, world, route, largest_bytes);
  const Index senders = probe.senders();
  // Blocks of one process have a message for each other at most.
  for (const Index messages : world.size() > 1 ? std::vector<Index>{1, 2, 8, 26}
                                               : std::vector<Index>{1, 2, std::min<Index>(senders - 1, 26)}) {
    if (!link.rows.empty() && link.rows.back().senders == senders && link.rows.back().messages >= messages) continue;
    model::Link::Row& row = link.rows.emplace_back(model::Link::Row{senders, messages});
    std::vector<double> host_seconds;
    // Each size is just under a power of two, so that a protocol's headers do not tip it over its limit.
    for (Index bytes = kSmallestBytes; bytes <= largest_bytes; bytes *= bytes < 1000 || messages > 8 ? 16 : 4) {
      const model::ExchangeTime time = probe.time(bytes, messages);
      // More bytes are never quicker.
      row.alone.entries.push_back({real(bytes), time.alone_seconds});
      for (model::Curve::Entry& entry : row.alone.entries) entry.y = std::min(entry.y, time.alone_seconds);
      row.beside.entries.push_back({real(bytes), time.beside_seconds});
      if (host_seconds.size() < 3) host_seconds.push_back(time.host_seconds);
      link.largest_measured_bytes = std::max(link.largest_measured_bytes, real(bytes));
      if (time.alone_seconds > kLongestSeconds && row.alone.entries.size() > 2) break;
    }
    row.host_seconds = model::quantile(host_seconds, 0.5);
  }
  std::ranges::stable_sort(link.rows, {}, &model::Link::Row::senders);
  link.includes_staging = probe.is_gpu() && route.transport == TransportKind::kMpi;
}

double measure_sum(const comm::World& world) {
  constexpr int kSums = 20;
  std::vector<double> seconds(5);
  for (double& each : seconds) {
    world.barrier();
    const Stopwatch summing;
    for (int i = 0; i < kSums; ++i) world.max(0);
    each = world.max(summing.seconds()) / kSums;
  }
  return model::quantile(seconds, 0.5);
}

}  // namespace halocell::measure
