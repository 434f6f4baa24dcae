#include "simulation/checkpoint/background_work.hpp"

#include "base/progress.hpp"
#include "base/stall_guard.hpp"
#include "base/stopwatch.hpp"
#include "comm/world.hpp"
#include "simulation/checkpoint/stop_signals.hpp"

namespace halocell::simulation {

BackgroundWork::BackgroundWork(std::function<void()> work, double step_bytes) {
  const HeldStopSignals held;
  seconds_ = std::async([this, own = std::move(work), step_bytes] {
    const Stopwatch working;
    const Blocking call = comm::patient_call_for(step_bytes);
    const ProgressListener listener([&] {
      if (is_given_up_) throw Failure("the checkpoint was given up");
      call.renew();
      has_progressed_ = true;
    });
    own();
    return working.seconds();
  });
}

double BackgroundWork::finish() {
  while (is_busy_after(std::chrono::milliseconds(20))) {
    if (has_progressed_.exchange(false)) ProgressListener::note_progress();
  }
  return seconds_.get();
}

}  // namespace halocell::simulation
