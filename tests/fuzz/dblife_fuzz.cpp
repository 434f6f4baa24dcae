#include "io/patterns/text_format.hpp"
#include "tests/fuzz/pattern_claims.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  halocell::test::check_pattern(halocell::io::open_dblife, data, size);
  return 0;
}
