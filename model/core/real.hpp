// The model's arithmetic is in doubles, and a plan's counts are whole.
#pragma once

#include "plan/box.hpp"

namespace halocell::model {

constexpr double real(Index count) { return static_cast<double>(count); }

}  // namespace halocell::model
