#include "io/patterns/rle.hpp"
#include "tests/fuzz/pattern_claims.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  halocell::test::check_pattern(halocell::io::open_rle, data, size);
  halocell::test::check_pattern(halocell::io::open_rle3, data, size);
  try {
    const halocell::RulePointer rule =
        halocell::io::embedded_rule(halocell::test::MemoryFile(data, size).path(), "Moss");
    halocell::test::require(!rule || rule->name() == "Moss", "a pattern's own rule has the name that was sought");
  } catch (const halocell::InputError&) {
  }
  return 0;
}
