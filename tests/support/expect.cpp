#include "tests/support/expect.hpp"

#include "base/text.hpp"

namespace halocell::test {

std::filesystem::path source_path(const std::filesystem::path& relative) {
  return environment("HALOCELL_SOURCE_DIR").value_or(HALOCELL_SOURCE_DIR) / relative;
}

}  // namespace halocell::test
