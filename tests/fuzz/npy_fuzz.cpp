#include "io/arrays/npy.hpp"
#include "tests/fuzz/pattern_claims.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  halocell::test::check_pattern([](const std::filesystem::path& path) { return halocell::io::open_npy(path); }, data,
                                size);
  return 0;
}
