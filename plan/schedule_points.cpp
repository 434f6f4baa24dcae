#include "plan/schedule_points.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell {

void add_point(double generation, double value, Schedule& schedule) {
  if (generation < 0 || generation > 0x1p53 || generation != std::floor(generation))
    throw InputError("a schedule's generations are whole numbers from 0 to 2^53, not {}", generation);
  std::vector<Schedule::Knot>& points = schedule.points;
  if (!points.empty() && generation <= real(points.back().generation)) {
    throw InputError("the generations of the schedule of {} must rise, and {} follows {}", schedule.parameter,
                     generation, points.back().generation);
  }
  points.push_back({static_cast<Index>(generation), value});
}

void add_listed_points(std::string_view list, Schedule& schedule) {
  for (const std::string& point : split(list, ",")) {
    const std::vector<std::string> parts = split(point, ":");
    const double generation = parse_number<double>(parts.front()).value_or(NAN);
    const double value = parse_number<double>(parts.back()).value_or(NAN);
    if (parts.size() != 2 || !std::isfinite(generation) || !std::isfinite(value)) {
      throw InputError("a schedule's points are GENERATION:VALUE, as in {}=0:2.5,1000:1, not {}", schedule.parameter,
                       in_quotes(point));
    }
    add_point(generation, value, schedule);
  }
}

}  // namespace halocell
