#include "base/stall_guard.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <thread>
#include <utility>

#include "base/sick_nodes.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"

namespace halocell {
namespace {

struct Guard {
  std::atomic<bool> is_started = false;
  std::mutex mutex;
  std::list<Blocking::Call> calls;
  double deadline_seconds = 0;
  std::string stall;
};

/// Never destroyed, since its thread runs until the process ends.
Guard& guard() {
  static auto* const only = new Guard;
  return *only;
}

void look_at_calls(double more_seconds) {
  // A roll call among the ranks tells more than this can, and so has time to come first.
  constexpr double kGraceSeconds = 8;
  Guard& all = guard();
  const std::scoped_lock lock(all.mutex);
  for (Blocking::Call& call : all.calls) {
    call.waited_seconds += more_seconds;
    const double limit = all.stall.empty() ? call.deadlines * all.deadline_seconds + call.slack_seconds : 0;
    if (all.deadline_seconds == 0 || call.waited_seconds < limit + kGraceSeconds) continue;
    const std::string words = fmt::format("{} waited over {} for {}: it has stalled, or --stall-timeout is too short",
                                          node_name(), format_seconds(limit), call.what);
    fmt::print(stderr, "halocell: {}\n", all.stall.empty() ? words : all.stall);
    std::_Exit(1);
  }
}

}  // namespace

Blocking::Blocking(const char* what, double deadlines, double slack_seconds) : is_watched_(guard().is_started) {
  if (!is_watched_) return;
  const std::scoped_lock lock(guard().mutex);
  call_ = guard().calls.insert(guard().calls.end(), {what, deadlines, slack_seconds});
}

Blocking::~Blocking() {
  if (!is_watched_) return;
  const std::scoped_lock lock(guard().mutex);
  guard().calls.erase(call_);
}

void Blocking::renew() const {
  const std::scoped_lock lock(guard().mutex);
  if (is_watched_) call_->waited_seconds = 0;
}

void start_stall_guard() {
  if (guard().is_started.exchange(true)) return;
  // The new thread must take none of the program's signals.
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, &before);
  std::thread([] {
    // Time for which the process was suspended does not count.
    constexpr double kLongestTickSeconds = 1;
    for (Stopwatch tick;;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
      look_at_calls(std::min(std::exchange(tick, {}).seconds(), kLongestTickSeconds));
    }
  }).detach();
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void set_stall_guard_deadline(double seconds) {
  const std::scoped_lock lock(guard().mutex);
  guard().deadline_seconds = seconds;
  guard().stall.clear();
}

double stall_guard_deadline() {
  const std::scoped_lock lock(guard().mutex);
  return guard().is_started ? guard().deadline_seconds : 0;
}

void note_stall(const std::string& message) {
  const std::scoped_lock lock(guard().mutex);
  guard().stall = message;
  for (Blocking::Call& call : guard().calls) call.waited_seconds = 0;
}

}  // namespace halocell
