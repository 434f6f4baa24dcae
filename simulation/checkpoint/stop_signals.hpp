// SIGTERM, SIGINT and SIGUSR1 as a request to write a checkpoint and stop, once catch_stop_signals() is called.
#pragma once

#include <csignal>
#include <string>

namespace halocell::simulation {

void catch_stop_signals();

/// The last of them that this process got, or 0.
int stop_signal();
/// Once a run has stopped for it.
void forget_stop_signal();
std::string signal_name(int signal);

/// Holds them back from this thread for a while, and for good from the programs that it starts meanwhile.
class HeldStopSignals {
 public:
  HeldStopSignals();
  HeldStopSignals(const HeldStopSignals&) = delete;
  HeldStopSignals& operator=(const HeldStopSignals&) = delete;
  ~HeldStopSignals();

 private:
  sigset_t before_{};
};

}  // namespace halocell::simulation
