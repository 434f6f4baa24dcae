#include "base/error.hpp"
#include "io/arrays/npy.hpp"
#include "rules/catalogue.hpp"
#include "tests/fuzz/target.hpp"

// An array is refused with an InputError, or its tiles fill its frame.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace halocell;
  static const RulePointer rule =
      rules::restore_rule("fuzz.hpp", "FIELD(int16_t, f[2]); FIELD(double, u); FIELD(bool, b); UPDATE {}", {});
  const test::MemoryFile file(data, size);
  try {
    const std::unique_ptr<io::Pattern> pattern = io::open_field_npy(file.path(), *as_field_rule(*rule));
    const Box frame = pattern->header().frame.shifted({3, 1, 0});
    Index cells = 0;
    pattern->read(*rule, {3, 1, 0}, frame, [&](const Tile& tile) { cells += frame.intersection(tile.box()).cells(); });
    test::require(cells == frame.cells(), "the tiles fill the frame");
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
