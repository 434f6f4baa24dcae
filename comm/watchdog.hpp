// Puts a deadline on every wait for another rank, and finds out who is to blame when one passes.
//
// The rank that one waits for may only be waiting itself. So the rank whose deadline passes calls the roll:
// ranks answer from inside their own waits, and those that stay silent are the ones that died or stalled.
#pragma once

#include <functional>
#include <string>

#include "base/stopwatch.hpp"
#include "comm/communicator.hpp"

namespace halocell::comm {

/// Polls `ready` until it holds: eagerly at first, and after that with pauses that leave the core to others.
void poll_until(const std::function<bool()>& ready);

class Watchdog {
 public:
  /// `hosts` names each rank's machine.
  Watchdog(Communicator control, std::vector<std::string> hosts);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  /// 0 waits for ever.
  void set_deadline(double seconds) { deadline_seconds_ = seconds; }
  double deadline() const { return deadline_seconds_; }

  /// Throws Failure, with the ranks that are silent, if `ready` does not hold in time. `what` is awaited.
  void wait(const std::function<bool()>& ready, std::string_view what);

 private:
  /// Answers the roll calls that have come in, and tells whether one was from a lower rank.
  bool answer();
  std::vector<int> silent_ranks();
  void signal(int rank, int tag);
  /// The rank that sent a signal with this tag, or -1.
  int take_signal(int tag);

  Communicator control_;
  std::vector<std::string> hosts_;
  double deadline_seconds_ = 0;
  Stopwatch since_answering_;
};

}  // namespace halocell::comm
