#include "base/error.hpp"
#include "simulation/formulas/stop_condition.hpp"
#include "tests/fuzz/target.hpp"

// Text is refused with an InputError, or gives a condition whose own text gives it again.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace halocell::simulation;
  StopCondition condition;
  try {
    condition = parse_stop_condition({reinterpret_cast<const char*>(data), size});
  } catch (const halocell::InputError&) {
    return 0;
  }
  const StopCondition again = parse_stop_condition(condition.text());
  halocell::test::require(again.text() == condition.text() && again.value == condition.value, "its text is canonical");
  return 0;
}
