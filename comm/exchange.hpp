// One rank's part in a halo exchange: picks a transport for each message, and orders them with the blocks' work.
#pragma once

#include "base/message.hpp"
#include "base/stopwatch.hpp"
#include "comm/connection.hpp"

namespace halocell::comm {

/// A block as the exchange sees it.
struct Endpoint {
  /// Its number, by which messages name their peers.
  Index block = 0;
  Device* device = nullptr;
  /// The stream that packs and unpacks.
  Stream* work = nullptr;
  std::byte* send_buffer = nullptr;
  std::byte* receive_buffer = nullptr;
  std::vector<Message> sends;
  std::vector<Message> receives;
};

class Exchange {
 public:
  /// Collective. Under kAuto, blocks of one rank use peer copies among themselves; a transport that the
  /// user named carries every message.
  Exchange(const std::vector<Endpoint>& endpoints, const Connection& connection, const World& world);
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange();

  /// "none", "mpi", "peer+nccl" and so on.
  const std::string& name() const { return name_; }

  /// Sends the send buffers as soon as the work queued so far has filled them. Later work runs alongside.
  /// A timed exchange leaves transfer_seconds().
  void start(bool timed = false, const IsUnchanged& is_unchanged = {});
  /// Work queued after this finds the receive buffers full and the send buffers free.
  void finish();

  /// Waits for anything that may hang on an exchange, within the world's deadline.
  void wait(const Event& event);
  /// Of the last timed exchange, once the work after it is done.
  double transfer_seconds(std::size_t endpoint) const;

 private:
  struct Lane {
    Stream* work;
    std::unique_ptr<Stream> transfers;
    std::unique_ptr<Event> packed;
    std::unique_ptr<Event> arrived;
    std::unique_ptr<Event> began;
    std::unique_ptr<Event> ended;
    Device* device;
  };

  struct Route {
    std::unique_ptr<Transport> transport;
    std::vector<Port> ports;
    /// The same, for an exchange that leaves some messages out.
    std::vector<Port> with_news = {};
  };

  std::vector<Port> ports(const std::vector<Endpoint>& endpoints, const std::function<bool(Index peer)>& carries) const;
  bool has_stalled_gpu();
  bool poll();
  void poll_now_and_then();

  World world_;
  std::string name_ = "none";
  std::vector<Lane> lanes_;
  std::vector<Route> routes_;
  /// A byte on each GPU, for has_stalled_gpu().
  std::vector<Buffer> scraps_;
  bool is_gpu_stalled_ = false;
  bool in_flight_ = false;
  bool timed_ = false;
  Stopwatch since_start_;
  double next_poll_seconds_ = 0;
};

}  // namespace halocell::comm
