// One interface to the ways in which messages travel between devices.
#pragma once

#include <filesystem>

#include "base/message.hpp"
#include "comm/world.hpp"
#include "device/device.hpp"

namespace halocell::comm {

/// One block's end of an exchange.
struct Port {
  Index block = 0;
  Device* device = nullptr;
  /// Transfers run here, beside the block's own work.
  Stream* stream = nullptr;
  /// Once this is done, the send buffer is full and the receive buffer is free.
  const Event* packed = nullptr;
  std::byte* send_buffer = nullptr;
  std::byte* receive_buffer = nullptr;
  std::vector<Message> sends;
  std::vector<Message> receives;
};

/// Every rank has equally many blocks, numbered in the order of the ranks.
inline int rank_of(Index block, std::size_t blocks_per_rank) {
  return static_cast<int>(block / static_cast<Index>(blocks_per_rank));
}

/// Whether the message from one block to another is left out, as its receiver has those bytes from an earlier exchange.
/// All ranks must give the same answers.
using IsUnchanged = std::function<bool(Index sender, Index receiver)>;

/// With only the messages that have changed.
inline Port with_news(Port port, const IsUnchanged& is_unchanged) {
  std::erase_if(port.sends, [&](const Message& each) { return is_unchanged(port.block, each.peer); });
  std::erase_if(port.receives, [&](const Message& each) { return is_unchanged(each.peer, port.block); });
  return port;
}

/// Takes a Port for each block of this rank, with the messages that are its to carry.
class Transport {
 public:
  virtual ~Transport() = default;

  /// Begins an exchange. The ports' streams already wait for their `packed` events. `ports` are its own, perhaps with
  /// fewer messages, and last until it is done.
  virtual void start(const std::vector<Port>& ports) = 0;
  /// Moves the exchange on, without blocking. Once this is true, whatever comes next on a port's stream
  /// finds the receive buffer full and the send buffer free.
  virtual bool poll() = 0;
  /// Throws if a transfer that was left to the devices has failed.
  virtual void check() {}
};

/// Copies from device to device within one process.
std::unique_ptr<Transport> make_peer_transport(const std::vector<Port>& ports);

/// Collective. By rank: whether it is on another node, with neither InfiniBand nor Slingshot to get there.
std::vector<bool> ranks_over_tcp(const World& world, const std::filesystem::path& device_classes = "/sys/class");
/// A GPU's messages are staged in pinned memory, unless `device_buffers` says that MPI can take them as they are.
std::unique_ptr<Transport> make_mpi_transport(const std::vector<Port>& ports, const World& world, bool device_buffers);

/// NCCL's communicators for all the world's devices, each of which must be a GPU of its own.
class NcclConnection;
/// Collective. It has carried a message between neighbours, or else all ranks throw a Failure.
std::shared_ptr<NcclConnection> connect_nccl(const Devices& devices, const World& world);
/// Collective.
std::unique_ptr<Transport> make_nccl_transport(const std::vector<Port>& ports,
                                               std::shared_ptr<NcclConnection> connection, const World& world);
/// Why this process cannot use NCCL, or nothing if it can.
std::optional<std::string> why_no_nccl();

}  // namespace halocell::comm
