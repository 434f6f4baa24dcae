#include "device/host/host_device.hpp"

#include <omp.h>
#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/error.hpp"
#include "base/text.hpp"
#include "device/host/host_machine.hpp"

namespace halocell {
namespace {

constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

struct HostEvent final : Event {
  bool done() const override { return true; }
  double seconds_since(const Event& earlier) const override {
    return std::chrono::duration<double>(time - static_cast<const HostEvent&>(earlier).time).count();
  }

  std::chrono::steady_clock::time_point time;
};

class HostDevice final : public Device {
 public:
  explicit HostDevice(DeviceDescription description) : description_(std::move(description)) {}

  const DeviceDescription& description() const override { return description_; }
  std::string memory_id() const override { return "host"; }
  std::int64_t free_bytes() const override { return available_memory_bytes(); }
  std::int64_t usable_bytes() const override { return usable_memory_bytes(); }

  Buffer allocate(std::size_t bytes) override {
    constexpr std::size_t kCacheLineBytes = 64;
    const bool huge = bytes >= kHugePageBytes;
    void* memory = nullptr;
    if (::posix_memalign(&memory, huge ? kHugePageBytes : kCacheLineBytes, std::max<std::size_t>(bytes, 1)) != 0) {
      throw InputError("out of memory: the host refused {}", format_bytes(static_cast<double>(bytes)));
    }
    Buffer buffer(static_cast<std::byte*>(memory), std::free);
    if (huge) ::madvise(memory, bytes, MADV_HUGEPAGE);
    HostStream(description_.processors).zero(memory, bytes);
    return buffer;
  }

  Buffer allocate_staging(std::size_t bytes) override { return allocate(bytes); }
  std::unique_ptr<Stream> make_stream(Priority /*priority*/) override {
    return std::make_unique<HostStream>(description_.processors);
  }
  std::unique_ptr<Event> make_event(Timing /*timing*/) override { return std::make_unique<HostEvent>(); }

 private:
  DeviceDescription description_;
};

}  // namespace

void HostStream::copy(void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }

// On all threads, so that the pages are spread over the memory of all sockets.
void HostStream::zero(void* at, std::size_t bytes) {
  const auto pages = static_cast<std::int64_t>((bytes + kHugePageBytes - 1) / kHugePageBytes);
  parallel_for(pages, [&](std::size_t page, int /*thread*/) {
    const std::size_t offset = page * kHugePageBytes;
    std::memset(static_cast<std::byte*>(at) + offset, 0, std::min(kHugePageBytes, bytes - offset));
  });
}

void HostStream::record(Event& event) { static_cast<HostEvent&>(event).time = std::chrono::steady_clock::now(); }

void HostStream::parallel_for(std::int64_t items, const std::function<void(std::int64_t, int)>& work) {
  const auto run = [&](std::int64_t item, int thread) {
    work(item, thread);
    if (thread == 0) heartbeat();
  };
  if (threads_ == 1 || items == 1) {
    for (std::int64_t item = 0; item < items; ++item) run(item, 0);
  } else if (items <= threads_) {
    // Each thread then finds its own cells in its cache at the next pass.
#pragma omp parallel for schedule(static, 1) num_threads(threads_)
    for (std::int64_t item = 0; item < items; ++item) run(item, omp_get_thread_num());
  } else {
#pragma omp parallel for schedule(dynamic) num_threads(threads_)
    for (std::int64_t item = 0; item < items; ++item) run(item, omp_get_thread_num());
  }
  if (poll_failure_) std::rethrow_exception(std::exchange(poll_failure_, nullptr));
}

void HostStream::heartbeat() noexcept {
  constexpr double kPollSeconds = 200e-6;  // A poll over TCP takes a few microseconds.
  if (!poll_ || poll_failure_ || since_poll_.seconds() < kPollSeconds) return;
  try {
    poll_();
  } catch (...) {
    poll_failure_ = std::current_exception();
  }
  since_poll_ = {};
}

DeviceDescription describe_host(DeviceKind kind, int threads) {
  const HostTarget best = host_targets().front();
  return {.kind = kind,
          .name = processor_name(),
          .target = best.name,
          .processors = threads,
          .vector_bits = best.vector_bits};
}

std::unique_ptr<Device> open_host_device(DeviceDescription description) {
  // The child of a fork would wait for ever for OpenMP's threads, which it lacks. They start again when needed.
  [[maybe_unused]] static const int registered =
      ::pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
  return std::make_unique<HostDevice>(std::move(description));
}

}  // namespace halocell
