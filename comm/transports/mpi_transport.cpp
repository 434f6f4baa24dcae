#include "comm/transports/transport.hpp"

namespace halocell::comm {
namespace {

/// The part of a box that some messages lie in, as MPI is to see it: where it is, or a pinned copy.
class Mailbox {
 public:
  Mailbox(Device& device, std::byte* box, const std::vector<Message>& messages, bool staged) : box_(box) {
    if (!staged || messages.empty()) return;
    staging_ = device.allocate_staging(messages.back().offset_bytes + messages.back().bytes);
    for (const Message& message : messages) {
      if (stretches_.empty() || stretches_.back().offset_bytes + stretches_.back().bytes != message.offset_bytes)
        stretches_.push_back({.offset_bytes = message.offset_bytes});
      stretches_.back().bytes += message.bytes;
    }
  }

  std::span<std::byte> bytes(const Message& message) const {
    return {(staging_ ? staging_.get() : box_) + message.offset_bytes, static_cast<std::size_t>(message.bytes)};
  }
  void download(Stream& stream) const {
    for (const Message& each : stretches_) stream.copy(bytes(each).data(), box_ + each.offset_bytes, each.bytes);
  }
  void upload(Stream& stream) const {
    for (const Message& each : stretches_) stream.copy(box_ + each.offset_bytes, bytes(each).data(), each.bytes);
  }

 private:
  std::byte* box_;
  Buffer staging_;
  /// Messages that lie side by side are staged in one copy.
  std::vector<Message> stretches_;
};

struct MpiPort {
  /// As the present exchange has it.
  const Port* port;
  Mailbox send_buffer;
  Mailbox receive_buffer;
  /// MPI knows nothing of streams, so the host waits for this before it posts a message.
  std::unique_ptr<Event> ready;
};

class MpiTransport final : public Transport {
 public:
  MpiTransport(const std::vector<Port>& ports, const World& world, bool device_buffers)
      : communicator_(world.communicator()), is_over_tcp_(ranks_over_tcp(world)), device_buffers_(device_buffers) {
    for (const Port& port : ports) {
      const bool staged = port.device->description().kind == DeviceKind::kCuda && !device_buffers;
      ports_.push_back({nullptr, Mailbox(*port.device, port.send_buffer, port.sends, staged),
                        Mailbox(*port.device, port.receive_buffer, port.receives, staged),
                        port.device->make_event(Device::Timing::kUntimed)});
    }
  }

  void start(const std::vector<Port>& ports) override {
    for (std::size_t i = 0; i < ports.size(); ++i) {
      MpiPort& end = ports_[i];
      end.port = &ports[i];
      if (!end.port->sends.empty()) end.send_buffer.download(*end.port->stream);
      end.port->stream->record(*end.ready);
    }
    stage_ = Stage::kPacking;
  }

  bool poll() override {
    if (stage_ == Stage::kPacking &&
        std::ranges::all_of(ports_, [](const MpiPort& end) { return end.ready->done(); })) {
      post();
      stage_ = Stage::kTravelling;
    }
    if (stage_ == Stage::kTravelling && arrived()) {
      for (const MpiPort& end : ports_) {
        if (!end.port->receives.empty()) end.receive_buffer.upload(*end.port->stream);
      }
      stage_ = Stage::kIdle;
    }
    return stage_ == Stage::kIdle;
  }

 private:
  enum class Stage { kIdle, kPacking, kTravelling };

  /// Over TCP, a message past the eager limit of 64 KiB waits for its receiver's go-ahead, which can queue behind all
  /// that the receiver is sending: the two directions then take turns. Smaller pieces need no go-ahead.
  static constexpr std::size_t kEagerBytes = 60 << 10;
  /// A piece that comes early is buffered, so a huge message is left whole.
  static constexpr Index kMaxCutBytes = 16 << 20;

  Requests& requests_for(const Message& message) {
    return !device_buffers_ && is_over_tcp_[rank_of(message.peer, ports_.size())] && message.bytes <= kMaxCutBytes
               ? eager_
               : whole_;
  }

  bool arrived() {
    const bool eager_done = eager_.done();
    return whole_.done() && eager_done;
  }

  /// The tag tells a receiver's blocks apart. A sender's need none: both ends take them in rising order.
  void post() {
    const auto tag_for = [&](Index receiver) {
      return kFirstHaloTag + static_cast<int>(receiver % std::ssize(ports_));
    };
    for (const MpiPort& end : ports_) {
      if (device_buffers_) end.port->device->make_current();
      for (const Message& message : end.port->receives) {
        requests_for(message).receive(communicator_, rank_of(message.peer, ports_.size()), tag_for(end.port->block),
                                      end.receive_buffer.bytes(message));
      }
    }
    for (const MpiPort& end : ports_) {
      if (device_buffers_) end.port->device->make_current();
      for (const Message& message : end.port->sends) {
        requests_for(message).send(communicator_, rank_of(message.peer, ports_.size()), tag_for(message.peer),
                                   end.send_buffer.bytes(message));
      }
    }
  }

  MPI_Comm communicator_;
  std::vector<bool> is_over_tcp_;
  bool device_buffers_;
  std::vector<MpiPort> ports_;
  Requests eager_{kEagerBytes};
  Requests whole_;
  Stage stage_ = Stage::kIdle;
};

}  // namespace

std::vector<bool> ranks_over_tcp(const World& world, const std::filesystem::path& device_classes) {
  const auto has = [&](const char* fabric) {
    std::error_code missing;
    return !std::filesystem::is_empty(device_classes / fabric, missing) && !missing;
  };
  const bool has_fabric = world.all(has("infiniband") || has("cxi"));
  const int node = world.node().broadcast_value(world.rank());
  std::vector<bool> is_over_tcp;
  for (const std::vector<int>& other : world.all_gather_values(std::vector{node}))
    is_over_tcp.push_back(!has_fabric && other.front() != node);
  return is_over_tcp;
}

std::unique_ptr<Transport> make_mpi_transport(const std::vector<Port>& ports, const World& world, bool device_buffers) {
  return std::make_unique<MpiTransport>(ports, world, device_buffers);
}

}  // namespace halocell::comm
