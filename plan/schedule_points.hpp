// A schedule's points as users give them.
#pragma once

#include "plan/schedule.hpp"

namespace halocell {

/// Throws InputError unless the generation is a whole number, and later than the last.
void add_point(double generation, double value, Schedule& schedule);
/// From "0:2.5,1000:1". Throws InputError.
void add_listed_points(std::string_view list, Schedule& schedule);

}  // namespace halocell
