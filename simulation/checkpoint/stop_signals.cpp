#include "simulation/checkpoint/stop_signals.hpp"

#include <array>
#include <atomic>

namespace halocell::simulation {
namespace {

constexpr std::array kStopSignals{SIGTERM, SIGINT, SIGUSR1};

std::atomic<int> last_signal = 0;
static_assert(std::atomic<int>::is_always_lock_free);

}  // namespace

void catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = [](int signal) { last_signal = signal; };
  action.sa_flags = SA_RESTART;
  for (const int signal : kStopSignals) ::sigaction(signal, &action, nullptr);
}

int stop_signal() { return last_signal; }

void forget_stop_signal() { last_signal = 0; }

std::string signal_name(int signal) { return signal == SIGTERM ? "SIGTERM" : signal == SIGINT ? "SIGINT" : "SIGUSR1"; }

HeldStopSignals::HeldStopSignals() {
  sigset_t held{};
  ::sigemptyset(&held);
  for (const int signal : kStopSignals) ::sigaddset(&held, signal);
  ::pthread_sigmask(SIG_BLOCK, &held, &before_);
}

HeldStopSignals::~HeldStopSignals() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

}  // namespace halocell::simulation
