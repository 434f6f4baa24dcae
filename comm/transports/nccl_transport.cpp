#include <nccl.h>

#include <future>
#include <thread>

#include "base/shared_library.hpp"
#include "comm/libraries.hpp"
#include "comm/transports/transport.hpp"
#include "device/cuda/cuda_device.hpp"

namespace halocell::comm {
namespace {

/// NCCL is hundreds of megabytes, so only a run that uses it loads it.
const SharedLibrary& nccl() {
  static const SharedLibrary library = [] {
    try {
      return SharedLibrary("libnccl.so.2", RTLD_NODELETE);
    } catch (const Failure&) {
      return SharedLibrary(HALOCELL_NCCL_FOLDER "/libnccl.so.2", RTLD_NODELETE);
    }
  }();
  return library;
}

#define HALOCELL_NCCL(name)                                        \
  ([] {                                                            \
    static auto* const found = nccl().find<decltype(name)>(#name); \
    return found;                                                  \
  }())

void check_nccl(ncclResult_t result) {
  if (result != ncclSuccess) {
    throw Failure("NCCL failed: {} (NCCL_DEBUG=WARN tells more)", HALOCELL_NCCL(ncclGetErrorString)(result));
  }
}

CUstream stream_of(const Port& port) { return static_cast<cuda::CudaStream&>(*port.stream).handle(); }

/// A NCCL communicator for each port, in which a block's number is its rank.
struct Channels {
  std::vector<Port> ports;
  std::vector<ncclComm_t> communicators;

  void connect(const ncclUniqueId& id, int blocks) {
    communicators.resize(ports.size());
    check_nccl(HALOCELL_NCCL(ncclGroupStart)());
    for (std::size_t i = 0; i < ports.size(); ++i) {
      stream_of(ports[i]);  // NCCL takes the GPU of the current context.
      check_nccl(HALOCELL_NCCL(ncclCommInitRank)(&communicators[i], blocks, id, static_cast<int>(ports[i].block)));
    }
    check_nccl(HALOCELL_NCCL(ncclGroupEnd)());
    exchange();  // The first one makes the connections, and blocks until all peers have come.
  }

  /// NCCL has no tags, but two blocks only ever have one message in each direction.
  void exchange() const {
    check_nccl(HALOCELL_NCCL(ncclGroupStart)());
    for (std::size_t i = 0; i < ports.size(); ++i) {
      const Port& port = ports[i];
      for (const Message& message : port.sends) {
        check_nccl(HALOCELL_NCCL(ncclSend)(port.send_buffer + message.offset_bytes, message.bytes, ncclUint8,
                                           static_cast<int>(message.peer), communicators[i], stream_of(port)));
      }
      for (const Message& message : port.receives) {
        check_nccl(HALOCELL_NCCL(ncclRecv)(port.receive_buffer + message.offset_bytes, message.bytes, ncclUint8,
                                           static_cast<int>(message.peer), communicators[i], stream_of(port)));
      }
    }
    check_nccl(HALOCELL_NCCL(ncclGroupEnd)());
  }
};

class NcclTransport final : public Transport {
 public:
  NcclTransport(const std::vector<Port>& ports, const World& world) {
    ncclUniqueId id{};
    world.agree([&] {
      if (world.is_root()) check_nccl(HALOCELL_NCCL(ncclGetUniqueId)(&id));
    });
    id = world.broadcast_value(id);
    // Connecting blocks for as long as a peer stays away, so it runs on a thread that the deadline can leave behind.
    std::packaged_task<Channels()> connect([ports, id, blocks = world.size() * static_cast<int>(ports.size())] {
      Channels channels{ports, {}};
      channels.connect(id, blocks);
      return channels;
    });
    std::future<Channels> connected = connect.get_future();
    std::thread(std::move(connect)).detach();
    world.wait([&] { return connected.wait_for(std::chrono::seconds(0)) == std::future_status::ready; },
               "NCCL to connect");
    channels_ = connected.get();
  }

  /// After a failure, a kernel may be waiting for a message that will never come. Only aborting ends it.
  ~NcclTransport() override {  // NOLINT(bugprone-exception-escape): the constructor has loaded NCCL.
    if (std::uncaught_exceptions() == 0) {
      for (ncclComm_t each : channels_.communicators) HALOCELL_NCCL(ncclCommDestroy)(each);
      return;
    }
    // It does so at once, but may then wait for the node's other ranks, which have yet to hear of the failure.
    std::packaged_task<void()> abort([all = channels_.communicators] {
      for (ncclComm_t each : all) HALOCELL_NCCL(ncclCommAbort)(each);
    });
    const std::future<void> aborted = abort.get_future();
    std::thread(std::move(abort)).detach();
    aborted.wait_for(std::chrono::seconds(5));
  }

  void start() override { channels_.exchange(); }
  bool poll() override { return true; }

  void check() override {
    for (ncclComm_t communicator : channels_.communicators) {
      ncclResult_t state = ncclSuccess;
      check_nccl(HALOCELL_NCCL(ncclCommGetAsyncError)(communicator, &state));
      check_nccl(state);
    }
  }

 private:
  Channels channels_;
};

}  // namespace

std::unique_ptr<Transport> make_nccl_transport(const std::vector<Port>& ports, const World& world) {
  return std::make_unique<NcclTransport>(ports, world);
}

std::string nccl_version() {
  if (const auto why = why_no_nccl()) throw Failure("{}", *why);
  int code = 0;
  check_nccl(HALOCELL_NCCL(ncclGetVersion)(&code));
  const int major_unit = code < 10000 ? 1000 : 10000;  // It grew a digit in 2.9.
  return fmt::format("{}.{}.{}", code / major_unit, code % major_unit / 100, code % 100);
}

std::optional<std::string> why_no_nccl() {
  try {
    if (HALOCELL_NCCL(ncclSend) == nullptr) return "this NCCL is older than 2.7, and cannot send between two GPUs";
    return std::nullopt;
  } catch (const Failure& failure) {
    return failure.what();
  }
}

}  // namespace halocell::comm
