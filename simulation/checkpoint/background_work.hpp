// A piece of a checkpoint's work, on a thread of its own.
#pragma once

#include <atomic>
#include <functional>
#include <future>

namespace halocell::simulation {

/// The stall guard watches it as it does World::patiently().
class BackgroundWork {
 public:
  /// One call of `work` may have `step_bytes` to move.
  BackgroundWork(std::function<void()> work, double step_bytes);
  BackgroundWork(const BackgroundWork&) = delete;
  BackgroundWork& operator=(const BackgroundWork&) = delete;
  /// Ends the work where it next notes its progress.
  ~BackgroundWork() { is_given_up_ = true; }

  bool is_busy() const { return is_busy_after({}); }
  /// Waits, and passes the work's progress on to this thread. Gives the seconds that the work took, or throws what it
  /// threw.
  double finish();

 private:
  bool is_busy_after(std::chrono::milliseconds time) const {
    return seconds_.wait_for(time) == std::future_status::timeout;
  }

  std::atomic<bool> is_given_up_ = false;
  std::atomic<bool> has_progressed_ = false;
  /// It waits for the thread when it goes, so it comes last.
  std::future<double> seconds_;
};

}  // namespace halocell::simulation
