#include "base/error.hpp"
#include "plan/schedule_points.hpp"
#include "tests/fuzz/target.hpp"

// The text is refused with an InputError, or gives a schedule that goes through its points.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace halocell;
  Schedule schedule{"p"};
  try {
    add_listed_points({reinterpret_cast<const char*>(data), size}, schedule);
  } catch (const InputError&) {
    return 0;
  }
  double last = schedule.points.front().value;
  for (const auto& [generation, value] : schedule.points) {
    const double before = schedule.at(generation - 1);
    test::require(schedule.at(generation) == value, "a point has its value");
    test::require(before >= std::min(last, value) && before <= std::max(last, value),
                  "a value lies between two points'");
    last = value;
  }
  return 0;
}
