// Lets a test choose when the program's time passes.
#pragma once

#include <string>

namespace halocell::test {

/// A shell command, after which the program's clock runs only while this file is there.
inline std::string hold_clock_until(const std::string& file) {
  return "export LD_PRELOAD='" HALOCELL_HELD_CLOCK "' TEST_CLOCK=" + file;
}

}  // namespace halocell::test
