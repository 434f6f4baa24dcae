// The host as a device: ordinary memory, and a stream that does its work at once on a team of threads.
#pragma once

#include <exception>

#include "base/stopwatch.hpp"
#include "device/device.hpp"

namespace halocell {

inline constexpr int kMaxThreads = 1024;

class HostStream final : public Stream {
 public:
  explicit HostStream(int threads) : threads_(threads) {}

  void copy(void* to, const void* from, std::size_t bytes) override;
  void zero(void* at, std::size_t bytes) override;
  void record(Event& event) override;
  void wait(const Event& /*event*/) override {}
  void synchronize() override {}
  Work capture(Work work) override { return work; }
  void poll_while_busy(Work poll) override { poll_ = std::move(poll); }

  /// Calls `work(item, thread)` for each item below `items`. `work` must not throw. Thread 0 is the caller.
  void parallel_for(std::int64_t items, const std::function<void(std::int64_t item, int thread)>& work);
  /// Long items call this on thread 0. It polls if that is due; parallel_for() passes any exception on.
  void heartbeat() noexcept;

 private:
  int threads_;
  Work poll_;
  Stopwatch since_poll_;
  std::exception_ptr poll_failure_;
};

/// A CPU or reference device with this processor's best vectors.
DeviceDescription describe_host(DeviceKind kind, int threads);

/// Its streams are HostStreams.
std::unique_ptr<Device> open_host_device(DeviceDescription description);

}  // namespace halocell
