// How long a run that skips is likely to step for, from how it has begun.
#pragma once

#include <span>

#include "base/box.hpp"

namespace halocell::model {

/// The generations and the stepping time since a run's start.
struct Lap {
  Index generations = 0;
  double seconds = 0;
};

/// For all of `steps`, after at least one lap. A front or a pattern that grows takes longer and longer, so the time of
/// a generation goes on rising with the power of the generation that the last two laps show, up to `dense_seconds`,
/// which is for all the steps too.
double likely_step_seconds(std::span<const Lap> laps, Index steps, double dense_seconds, int dimensions);

}  // namespace halocell::model
