#include <nccl.h>

#include <future>
#include <numeric>
#include <set>
#include <thread>

#include "base/shared_library.hpp"
#include "base/stall_guard.hpp"
#include "base/text.hpp"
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

/// All ranks throw as soon as `is_done` does on one, or the deadline has passed.
void wait_together(const World& world, const std::function<bool()>& is_done) {
  const Stopwatch waited;
  poll_until([&, done = false]() mutable {
    world.agree([&] {
      done = done || is_done();
      if (!done && world.stall_deadline() > 0 && waited.seconds() > world.stall_deadline())
        throw Failure("NCCL did not connect within {} (--stall-timeout)", format_seconds(world.stall_deadline()));
    });
    return world.all(done);
  });
}

/// Connecting blocks for as long as a peer stays away, as one does that has failed. So `work` has a thread that can be
/// left behind.
void connect_together(const World& world, std::function<void()> work) {
  std::packaged_task<void()> task(std::move(work));
  std::future<void> running = task.get_future();
  std::thread(std::move(task)).detach();
  try {
    wait_together(world, [&] {
      if (running.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) return false;
      running.get();
      return true;
    });
  } catch (const Failure&) {
    // It may hardly have begun, and needs the caller's devices and streams until it is blocked inside NCCL.
    if (running.valid()) running.wait_for(std::chrono::seconds(2));
    throw;
  }
}

/// What one device sends to its neighbours in a ring, and what it gets from them.
struct Trial {
  static constexpr Index kWords = 4096;
  static constexpr Index kBytes = kWords * sizeof(unsigned);

  static std::vector<unsigned> words_of(Index block) {
    std::vector<unsigned> words(kWords);
    std::iota(words.begin(), words.end(), (block + 1) * kWords);
    return words;
  }

  Trial(Device& device, Index block, Index blocks)
      : stream(device.make_stream(Device::Priority::kHigh)),
        done(device.make_event(Device::Timing::kUntimed)),
        buffer(device.allocate(3 * kBytes)),
        port{block, &device, stream.get(), nullptr, buffer.get(), buffer.get() + kBytes} {
    for (const Index peer : std::set{(block + 1) % blocks, (block + blocks - 1) % blocks}) {
      port.sends.push_back({peer, 0, kBytes});
      port.receives.push_back({peer, std::ssize(port.receives) * kBytes, kBytes});
    }
    const std::vector<unsigned> words = words_of(block);
    stream->copy(buffer.get(), words.data(), kBytes);
    stream->synchronize();
  }

  void check() const {
    for (const Message& message : port.receives) {
      std::vector<unsigned> found(kWords);
      stream->copy(found.data(), port.receive_buffer + message.offset_bytes, kBytes);
      stream->synchronize();
      if (found != words_of(message.peer)) throw Failure("NCCL delivers wrong bytes");
    }
  }

  std::unique_ptr<Stream> stream;
  std::unique_ptr<Event> done;
  Buffer buffer;
  Port port;
};

}  // namespace

/// A communicator for each of this rank's blocks, in which a block's number is its rank.
class NcclConnection {
 public:
  NcclConnection() = default;
  NcclConnection(const NcclConnection&) = delete;
  NcclConnection& operator=(const NcclConnection&) = delete;
  ~NcclConnection() {  // NOLINT(bugprone-exception-escape): NCCL has been loaded.
    // A thread that was left behind may have started them since.
    if (is_aborted_ || std::uncaught_exceptions() > 0) abort();
    const Blocking blocking("NCCL to end");
    for (ncclComm_t each : take_communicators()) HALOCELL_NCCL(ncclCommDestroy)(each);
  }

  void start(const std::vector<Port>& ports, const ncclUniqueId& id, int blocks) {
    std::vector<ncclComm_t> made(ports.size());
    check_nccl(HALOCELL_NCCL(ncclGroupStart)());
    for (std::size_t i = 0; i < ports.size(); ++i) {
      ports[i].device->make_current();
      check_nccl(HALOCELL_NCCL(ncclCommInitRank)(&made[i], blocks, id, static_cast<int>(ports[i].block)));
    }
    check_nccl(HALOCELL_NCCL(ncclGroupEnd)());
    const std::scoped_lock lock(mutex_);
    communicators_ = made;
    is_live_ = true;
  }

  /// The first between two blocks also connects them, and waits for that.
  /// NCCL has no tags, but two blocks only ever have one message in each direction.
  void exchange(const std::vector<Port>& ports) const {
    if (!is_live_) throw Failure("NCCL has failed before");
    check_nccl(HALOCELL_NCCL(ncclGroupStart)());
    for (std::size_t i = 0; i < ports.size(); ++i) {
      const Port& port = ports[i];
      for (const Message& message : port.sends) {
        check_nccl(HALOCELL_NCCL(ncclSend)(port.send_buffer + message.offset_bytes, message.bytes, ncclUint8,
                                           static_cast<int>(message.peer), communicators_[i], stream_of(port)));
      }
      for (const Message& message : port.receives) {
        check_nccl(HALOCELL_NCCL(ncclRecv)(port.receive_buffer + message.offset_bytes, message.bytes, ncclUint8,
                                           static_cast<int>(message.peer), communicators_[i], stream_of(port)));
      }
    }
    check_nccl(HALOCELL_NCCL(ncclGroupEnd)());
  }

  void check() const {
    const std::scoped_lock lock(mutex_);
    if (!is_live_) return;
    for (ncclComm_t communicator : communicators_) {
      ncclResult_t state = ncclSuccess;
      check_nccl(HALOCELL_NCCL(ncclCommGetAsyncError)(communicator, &state));
      check_nccl(state);
    }
  }

  /// After a failure, a kernel may be waiting for a message that will never come. Only this ends it.
  void abort() {
    is_aborted_ = true;
    // It does so at once, but may then wait for the node's other ranks, which have yet to hear of the failure.
    std::packaged_task<void()> task([all = take_communicators()] {
      for (ncclComm_t each : all) HALOCELL_NCCL(ncclCommAbort)(each);
    });
    const std::future<void> aborted = task.get_future();
    std::thread(std::move(task)).detach();
    aborted.wait_for(std::chrono::seconds(5));
  }

 private:
  std::vector<ncclComm_t> take_communicators() {
    const std::scoped_lock lock(mutex_);
    return is_live_.exchange(false) ? communicators_ : std::vector<ncclComm_t>{};
  }

  std::atomic<bool> is_aborted_ = false;
  mutable std::mutex mutex_;
  /// Written once, before they are live, so that an exchange needs no lock.
  std::vector<ncclComm_t> communicators_;
  std::atomic<bool> is_live_ = false;
};

namespace {

class NcclTransport final : public Transport {
 public:
  NcclTransport(const std::vector<Port>& ports, std::shared_ptr<NcclConnection> connection, const World& world)
      : connection_(std::move(connection)) {
    try {
      connect_together(world, [ports, shared = connection_] { shared->exchange(ports); });
    } catch (const Failure&) {
      connection_->abort();
      throw;
    }
  }

  ~NcclTransport() override {  // NOLINT(bugprone-exception-escape): NCCL has been loaded.
    if (std::uncaught_exceptions() > 0) connection_->abort();
  }

  void start(const std::vector<Port>& ports) override {
    const Blocking blocking("NCCL");
    connection_->exchange(ports);
  }
  bool poll() override { return true; }
  void check() override { connection_->check(); }

 private:
  std::shared_ptr<NcclConnection> connection_;
};

}  // namespace

std::shared_ptr<NcclConnection> connect_nccl(const Devices& devices, const World& world) {
  const auto connection = std::make_shared<NcclConnection>();
  const auto blocks = static_cast<int>(world.size() * devices.size());
  std::vector<Trial> trials;
  std::vector<Port> ports;
  ncclUniqueId id{};
  world.agree([&] {
    for (const auto& device : devices)
      ports.push_back(
          trials.emplace_back(*device, world.rank() * std::ssize(devices) + std::ssize(trials), blocks).port);
    if (world.is_root()) check_nccl(HALOCELL_NCCL(ncclGetUniqueId)(&id));
  });
  id = world.broadcast_value(id);
  try {
    connect_together(world, [=] { connection->start(ports, id, blocks); });
    connect_together(world, [=] { connection->exchange(ports); });
    for (const Trial& trial : trials) trial.stream->record(*trial.done);
    wait_together(world, [&] {
      connection->check();
      return std::ranges::all_of(trials, [](const Trial& trial) { return trial.done->done(); });
    });
    world.agree([&] { std::ranges::for_each(trials, &Trial::check); });
  } catch (const Failure&) {
    connection->abort();
    throw;
  }
  return connection;
}

std::unique_ptr<Transport> make_nccl_transport(const std::vector<Port>& ports,
                                               std::shared_ptr<NcclConnection> connection, const World& world) {
  return std::make_unique<NcclTransport>(ports, std::move(connection), world);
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
