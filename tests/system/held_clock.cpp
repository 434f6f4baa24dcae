// Preloaded into the program, this replaces its clock with one that all but stands still unless the file $TEST_CLOCK is
// there. A test's deadlines then count from a moment that it chooses, however busy the machine is.
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <ctime>
#include <mutex>

std::chrono::steady_clock::time_point std::chrono::steady_clock::now() noexcept {
  constexpr int kSlowdown = 100;
  static std::mutex mutex;
  static nanoseconds before;
  static nanoseconds shown;
  const std::scoped_lock lock(mutex);
  timespec real{};
  ::clock_gettime(CLOCK_MONOTONIC, &real);
  const nanoseconds present = seconds(real.tv_sec) + nanoseconds(real.tv_nsec);
  const char* file = std::getenv("TEST_CLOCK");
  shown += (present - before) / (file == nullptr || ::access(file, F_OK) == 0 ? 1 : kSlowdown);
  before = present;
  return time_point(shown);
}
