#include "comm/transports/transport.hpp"

namespace halocell::comm {
namespace {

/// Each block pulls its messages out of its neighbours' send buffers. Events keep the order; the host never waits.
class PeerTransport final : public Transport {
 public:
  explicit PeerTransport(const std::vector<Port>& ports) {
    for (const Port& port : ports) pulled_.push_back(port.device->make_event(Device::Timing::kUntimed));
  }

  void start(const std::vector<Port>& ports) override {
    const auto slot = [&](Index block) { return block - ports.front().block; };
    for (const Port& port : ports) {
      for (const Message& message : port.receives) {
        const Port& sender = ports[slot(message.peer)];
        const auto sent = std::ranges::find(sender.sends, port.block, &Message::peer);
        port.stream->wait(*sender.packed);
        port.stream->copy(port.receive_buffer + message.offset_bytes, sender.send_buffer + sent->offset_bytes,
                          message.bytes);
      }
      port.stream->record(*pulled_[slot(port.block)]);
    }
    for (const Port& port : ports) {
      for (const Message& message : port.sends) port.stream->wait(*pulled_[slot(message.peer)]);
    }
  }

  bool poll() override { return true; }

 private:
  std::vector<std::unique_ptr<Event>> pulled_;
};

}  // namespace

std::unique_ptr<Transport> make_peer_transport(const std::vector<Port>& ports) {
  return std::make_unique<PeerTransport>(ports);
}

}  // namespace halocell::comm
