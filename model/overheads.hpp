// The time of all that a run does beside stepping.
#pragma once

#include "model/automaton/work.hpp"
#include "model/forecast.hpp"

namespace halocell::model {

/// A checkpoint is written in the background if a node's copy of its cells takes at most this share of the free memory.
inline constexpr double kCheckpointCopyShare = 0.75;

/// To start the processes, and to open and connect their devices. `probe` may be null.
double process_seconds(const Machine& machine, const Job& job, const Probe* probe);

/// Sets those parts of a forecast that has its job and its stepping time, and its checkpoint_seconds. `probe` may be
/// null.
void estimate_overheads(const Machine& machine, const Plan& plan, const Probe* probe, Forecast& forecast);

}  // namespace halocell::model
