#include "base/error.hpp"
#include "plan/boundary.hpp"
#include "tests/fuzz/target.hpp"

// The text is refused with an InputError, or gives edges that come back from their own spelling.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace halocell;
  Boundaries edges;
  try {
    edges = parse_boundaries({reinterpret_cast<const char*>(data), size}, kAxes);
  } catch (const InputError&) {
    return 0;
  }
  test::require(parse_boundaries(format_boundaries(edges, kAxes), kAxes) == edges, "edges can be read back");
  return 0;
}
