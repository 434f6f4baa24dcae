// Wall time since a moment, on a clock that never jumps.
#pragma once

#include <chrono>

namespace halocell {

class Stopwatch {
 public:
  using Clock = std::chrono::steady_clock;

  Stopwatch() = default;
  explicit Stopwatch(Clock::time_point start) : start_(start) {}

  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  Clock::time_point start_ = Clock::now();
};

}  // namespace halocell
