#include "base/error.hpp"
#include "io/patterns/golly_grid.hpp"
#include "tests/fuzz/target.hpp"

// As a suffix and as the name of a plane, the text is refused with an InputError, or comes back from its own spelling.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace halocell;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  std::optional<Rim> rim;
  io::Grid grid;
  try {
    if (is_unbounded(text)) {
      rim = parse_rim(text, 2);
    } else {
      grid = io::parse_grid_suffix(text);
    }
  } catch (const InputError&) {
    return 0;
  }
  test::require(parse_rim(format_rim(rim), 2) == rim, "a rim can be read back");
  if (const std::optional<std::string> suffix = io::format_grid_suffix(grid)) {
    const io::Grid again = io::parse_grid_suffix(suffix->substr(1));
    test::require(again.size == grid.size && again.boundaries == grid.boundaries, "a grid can be read back");
  }
  return 0;
}
