#include "comm/exchange.hpp"

namespace halocell::comm {

Exchange::Exchange(const std::vector<Endpoint>& endpoints, const Connection& connection, const World& world)
    : world_(world) {
  const TransportChoice& choice = connection.choice;
  const TransportKind kind = connection.kind;
  if (world.size() == 1 && endpoints.size() == 1) return;
  for (const Endpoint& endpoint : endpoints) {
    Device& device = *endpoint.device;
    lanes_.push_back({endpoint.work, device.make_stream(Device::Priority::kHigh),
                      device.make_event(Device::Timing::kUntimed), device.make_event(Device::Timing::kUntimed),
                      device.make_event(Device::Timing::kTimed), device.make_event(Device::Timing::kTimed), &device});
    if (world.size() > 1 && device.description().kind == DeviceKind::kCuda) scraps_.push_back(device.allocate(1));
  }

  const bool peers_too = choice.kind == TransportKind::kAuto && endpoints.size() > 1;
  const auto by_peer_copy = [&](Index peer) {
    return kind == TransportKind::kPeer || (peers_too && rank_of(peer, endpoints.size()) == world.rank());
  };
  if (kind == TransportKind::kPeer || peers_too) {
    const std::vector<Port> local = ports(endpoints, by_peer_copy);
    routes_.push_back({make_peer_transport(local), local});
  }
  const std::vector<Port> remote = ports(endpoints, std::not_fn(by_peer_copy));
  if (kind == TransportKind::kMpi)
    routes_.push_back({make_mpi_transport(remote, world, choice.mpi_device_buffers), remote});
  if (kind == TransportKind::kNccl) routes_.push_back({make_nccl_transport(remote, connection.nccl, world), remote});
  name_ = fmt::format("{}{}", routes_.size() > 1 ? "peer+" : "", name_of(kind));
  for (const Lane& lane : lanes_) lane.work->poll_while_busy([this] { poll_now_and_then(); });
  if (!scraps_.empty()) world_.set_gpu_test([this] { return has_stalled_gpu(); });
}

Exchange::~Exchange() {
  world_.set_gpu_test({});
  for (const Lane& lane : lanes_) lane.work->poll_while_busy({});
}

std::vector<Port> Exchange::ports(const std::vector<Endpoint>& endpoints,
                                  const std::function<bool(Index)>& carries) const {
  const auto carried = [&](std::vector<Message> messages) {
    std::erase_if(messages, [&](const Message& message) { return !carries(message.peer); });
    return messages;
  };
  std::vector<Port> ports;
  for (std::size_t i = 0; i < endpoints.size(); ++i) {
    const Endpoint& end = endpoints[i];
    ports.push_back({end.block, end.device, lanes_[i].transfers.get(), lanes_[i].packed.get(), end.send_buffer,
                     end.receive_buffer, carried(end.sends), carried(end.receives)});
  }
  return ports;
}

// A GPU that only waits for halos still does what a new stream asks of it.
bool Exchange::has_stalled_gpu() {
  constexpr double kPatienceSeconds = 1;
  if (is_gpu_stalled_) return true;
  std::vector<std::unique_ptr<Stream>> streams;
  std::vector<std::unique_ptr<Event>> events;
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    Stream& stream = *streams.emplace_back(lanes_[i].device->make_stream(Device::Priority::kHigh));
    stream.zero(scraps_[i].get(), 1);
    stream.record(*events.emplace_back(lanes_[i].device->make_event(Device::Timing::kUntimed)));
  }
  const auto all_done = [&] { return std::ranges::all_of(events, &Event::done); };
  const Stopwatch waited;
  poll_until([&] { return all_done() || waited.seconds() > kPatienceSeconds; });
  return is_gpu_stalled_ = !all_done();
}

void Exchange::start(bool timed, const IsUnchanged& is_unchanged) {
  for (const Lane& lane : lanes_) {
    lane.work->record(*lane.packed);
    lane.transfers->wait(*lane.packed);
    if (timed) lane.transfers->record(*lane.began);
  }
  for (Route& route : routes_) {
    route.with_news.clear();
    for (std::size_t i = 0; is_unchanged && i < route.ports.size(); ++i)
      route.with_news.push_back(with_news(route.ports[i], is_unchanged));
    route.transport->start(is_unchanged ? route.with_news : route.ports);
  }
  in_flight_ = true;
  timed_ = timed;
  since_start_ = {};
  next_poll_seconds_ = 0;
  poll();
}

bool Exchange::poll() {
  if (!in_flight_) return true;
  bool finished = true;
  for (const Route& route : routes_) finished = route.transport->poll() && finished;
  if (!finished) return false;
  for (const Lane& lane : lanes_) {
    if (timed_) lane.transfers->record(*lane.ended);
    lane.transfers->record(*lane.arrived);
  }
  in_flight_ = false;
  return true;
}

// The longer an exchange has taken, the slower its link, and the less a poll gains for the work that it holds up.
void Exchange::poll_now_and_then() {
  constexpr double kLongestGapSeconds = 2e-3;
  const double now = since_start_.seconds();
  if (now < next_poll_seconds_) return;
  next_poll_seconds_ = now + std::min(now / 2, kLongestGapSeconds);
  poll();
}

void Exchange::finish() {
  world_.wait([&] { return poll(); }, "halos");
  for (const Lane& lane : lanes_) lane.work->wait(*lane.arrived);
}

void Exchange::wait(const Event& event) {
  world_.wait(
      [&] {
        for (const Route& route : routes_) route.transport->check();
        return event.done();
      },
      "halos");
}

double Exchange::transfer_seconds(std::size_t endpoint) const {
  return lanes_.empty() ? 0 : lanes_[endpoint].ended->seconds_since(*lanes_[endpoint].began);
}

}  // namespace halocell::comm
