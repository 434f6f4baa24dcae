#include "engine/phase_timer.hpp"

#include <span>

namespace halocell::engine {

PhaseTimer::PhaseTimer(Device& device, Stream& stream) : device_(device), stream_(stream) {}

void PhaseTimer::time(Phase phase, const Stream::Work& work) {
  if (used_ == spans_.size()) {
    spans_.push_back({phase, device_.make_event(Device::Timing::kTimed), device_.make_event(Device::Timing::kTimed)});
  }
  Span& span = spans_[used_++];
  span.phase = phase;
  stream_.record(*span.begin);
  work();
  stream_.record(*span.end);
}

bool PhaseTimer::done() const { return used_ == 0 || spans_[used_ - 1].end->done(); }

void PhaseTimer::collect(double transfer_seconds) {
  for (const Span& span : std::span(spans_).first(used_)) {
    phase_seconds_[static_cast<std::size_t>(span.phase)] += span.end->seconds_since(*span.begin);
  }
  round_seconds_ += spans_[used_ - 1].end->seconds_since(*spans_.front().begin);
  transfer_seconds_ += transfer_seconds;
  ++rounds_;
  used_ = 0;
}

PhaseTimes PhaseTimer::scaled_to(double step_seconds) const {
  if (round_seconds_ <= 0) return {};
  const double scale = step_seconds / round_seconds_;
  const auto& [interior, boundary, packing] = phase_seconds_;
  return {.interior_seconds = scale * interior,
          .boundary_seconds = scale * boundary,
          .packing_seconds = scale * packing,
          .transfer_seconds = scale * transfer_seconds_,
          .waiting_seconds = scale * std::max(round_seconds_ - interior - boundary - packing, 0.0),
          .timed_rounds = rounds_};
}

}  // namespace halocell::engine
