// Measures a link by exchanging bare messages between two devices, as a run's blocks would.
#include <algorithm>
#include <cmath>

#include "device/host/host_device.hpp"
#include "kernels/common/arguments.hpp"
#include "kernels/kernels.hpp"
#include "measure/probes.hpp"
#include "model/fit.hpp"

namespace halocell::measure {
namespace {

constexpr Index kLargestBytes = Index{16} << 20;

/// One of the two devices, with something to keep it busy.
class End {
 public:
  End(Device& device, Index index)
      : index_(index),
        device_(device),
        stream_(device.make_stream(Device::Priority::kNormal)),
        tasks_(kernels::load_task_runner(device, KernelCache())),
        soup_(device.description().kind == DeviceKind::kCuda
                  ? Box::rectangle(0, 0, 16384, 16 * Index{device.description().processors})
                  : Box::rectangle(0, 0, 1024, 32),
              {}),
        cells_(device.allocate(soup_.bytes())),
        send_buffer_(device.allocate(kLargestBytes)),
        receive_buffer_(device.allocate(kLargestBytes)),
        began_(device.make_event(Device::Timing::kTimed)),
        ended_(device.make_event(Device::Timing::kTimed)) {}

  comm::Endpoint endpoint(Index bytes, Index messages) {
    std::vector<Message> each_way(messages);
    for (Index i = 0; i < messages; ++i) each_way[i] = {1 - index_, i * bytes, bytes};
    return {index_, &device_, stream_.get(), send_buffer_.get(), receive_buffer_.get(), each_way, each_way};
  }

  /// Drawing a soup takes some tens of microseconds, and little of the memory's bandwidth.
  void work(Index units) {
    const kernel::SoupTask task{kernels::view_of(soup_, cells_.get()), kernels::cuboid_of(soup_.box()), 0, 0x55555555};
    for (Index unit = 0; unit < units; ++unit) tasks_->run(*stream_, task);
  }

  void begin() { stream_->record(*began_); }
  void end() { stream_->record(*ended_); }

  double seconds(comm::Exchange& exchange) const {
    exchange.wait(*ended_);
    return ended_->seconds_since(*began_);
  }

 private:
  Index index_;
  Device& device_;
  std::unique_ptr<Stream> stream_;
  std::unique_ptr<kernels::TaskRunner> tasks_;
  Patch soup_;
  Buffer cells_;
  Buffer send_buffer_;
  Buffer receive_buffer_;
  std::unique_ptr<Event> began_;
  std::unique_ptr<Event> ended_;
};

struct Trial {
  Index bytes = 0;
  Index messages = 1;
  /// To run beside each exchange.
  Index work_units = 0;
};

struct Times {
  double device_seconds = 0;
  double host_seconds = 0;
};

class LinkProbe {
 public:
  LinkProbe(const Devices& devices, const comm::World& world, const TransportChoice& transport)
      : devices_(devices), world_(world), transport_(transport) {
    world.agree([&] {
      for (const auto& device : devices)
        ends_.push_back(std::make_unique<End>(*device, world.rank() + std::ssize(ends_)));
    });
  }

  std::unique_ptr<comm::Exchange> connect(const Trial& trial) {
    std::vector<comm::Endpoint> endpoints(ends_.size());
    for (std::size_t i = 0; i < ends_.size(); ++i) endpoints[i] = ends_[i]->endpoint(trial.bytes, trial.messages);
    auto exchange = std::make_unique<comm::Exchange>(endpoints, devices_, transport_, world_);
    batch(*exchange, trial, 1);
    return exchange;
  }

  /// For one exchange: the median of a few batches.
  Times time(const Trial& trial) {
    constexpr double kBatchSeconds = 0.01;
    const std::unique_ptr<comm::Exchange> connected = connect(trial);
    comm::Exchange& exchange = *connected;
    const double once = batch(exchange, trial, 1).device_seconds;
    const Index times = std::clamp<Index>(std::llround(kBatchSeconds / std::max(once, 1e-9)), 2, is_gpu() ? 16 : 200);
    std::vector<double> device;
    std::vector<double> host;
    for (int i = 0; i < (once > kBatchSeconds ? 3 : 9); ++i) {
      const Times times_each = batch(exchange, trial, times);
      device.push_back(times_each.device_seconds);
      host.push_back(times_each.host_seconds);
    }
    return {model::quantile(device, 0.5), model::quantile(host, 0.5)};
  }

  bool is_gpu() const { return devices_.front()->description().kind == DeviceKind::kCuda; }

 private:
  Times batch(comm::Exchange& exchange, const Trial& trial, Index times) {
    // GPUs are kept busy while the host queues the batch, so that each one's own pace is measured.
    constexpr Index kHeadStartUnits = 200;
    world_.barrier();
    for (const auto& end : ends_) end->work(is_gpu() && transport_.kind != TransportKind::kMpi ? kHeadStartUnits : 0);
    exchange.start();  // Lines the two ends up.
    exchange.finish();
    for (const auto& end : ends_) end->begin();
    const Stopwatch queueing;
    for (Index i = 0; i < times; ++i) {
      exchange.start();
      for (const auto& end : ends_) end->work(trial.work_units);
      exchange.finish();
    }
    const double host_seconds = queueing.seconds() / static_cast<double>(ends_.size());
    double device_seconds = 0;
    for (const auto& end : ends_) end->end();
    for (const auto& end : ends_) device_seconds = std::max(device_seconds, end->seconds(exchange));
    return {world_.max(device_seconds) / static_cast<double>(times),
            world_.max(host_seconds) / static_cast<double>(times)};
  }

  const Devices& devices_;
  const comm::World& world_;
  TransportChoice transport_;
  std::vector<std::unique_ptr<End>> ends_;
};

constexpr Index kSmallestBytes = 64;

void measure_sizes(LinkProbe& probe, const TransportChoice& transport, model::Link& link) {
  constexpr double kLongestSeconds = 0.06;
  std::vector<model::Timing> timings;
  // Each size is just under a power of two, so that a protocol's headers do not tip it over its limit.
  for (Index bytes = 2 * kSmallestBytes; bytes <= kLargestBytes;
       bytes *= transport.kind == TransportKind::kNccl ? 4 : 2) {
    const Index size = bytes - bytes / 8;
    timings.push_back({static_cast<double>(size), probe.time({size}).device_seconds});
    if (timings.size() >= 4 && timings.back().seconds > kLongestSeconds) break;
  }
  link.pieces = model::fit_pieces(timings);
  link.largest_measured_bytes = timings.back().amount;

  // A difference magnifies any disturbance, so it is taken several times.
  constexpr Index kMore = 4;
  std::vector<double> device;
  std::vector<double> host;
  for (int pair = 0; pair < (transport.kind == TransportKind::kNccl ? 1 : 9); ++pair) {
    const Times one = probe.time({kSmallestBytes});
    const Times more = probe.time({kSmallestBytes, 1 + kMore});
    device.push_back((more.device_seconds - one.device_seconds) / kMore);
    host.push_back((more.host_seconds - one.host_seconds) / kMore);
  }
  link.message_seconds = std::max(model::quantile(device, 0.5), 0.0);
  if (probe.is_gpu()) link.host_message_seconds = std::max(model::quantile(host, 0.5), 0.0);
}

/// Runs work of about the same length beside a long exchange.
double measure_hidden_share(LinkProbe& probe, Index bytes) {
  constexpr Index kTrialUnits = 20;
  const double exchange = probe.time({bytes}).device_seconds;
  const double unit = probe.time({0, 0, kTrialUnits}).device_seconds / kTrialUnits;
  const Index units = std::max<Index>(std::llround(1.2 * exchange / unit), 1);
  const double work = probe.time({0, 0, units}).device_seconds;
  const double both = probe.time({bytes, 1, units}).device_seconds;
  return std::clamp((exchange + work - both) / std::min(exchange, work), 0.0, 1.0);
}

}  // namespace

void exchange_once(const Devices& devices, const comm::World& world, const TransportChoice& transport) {
  LinkProbe(devices, world, transport).connect({kSmallestBytes});
}

model::Link measure_link(const Devices& devices, const comm::World& world, const TransportChoice& transport) {
  model::Link link;
  LinkProbe probe(devices, world, transport);
  if (probe.is_gpu() && transport.kind == TransportKind::kMpi) {
    // The model adds the staging itself, so that it can also put a measured GPU on another network.
    Devices hosts;
    hosts.push_back(open_host_device(describe_host(DeviceKind::kCpu, 1)));
    LinkProbe between_hosts(hosts, world, transport);
    measure_sizes(between_hosts, transport, link);
  } else {
    measure_sizes(probe, transport, link);
  }
  link.hidden_share = measure_hidden_share(probe, static_cast<Index>(link.largest_measured_bytes) / 4);
  return link;
}

}  // namespace halocell::measure
