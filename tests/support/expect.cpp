#include "tests/support/expect.hpp"

#include "base/text.hpp"

// HDF5 1.10 leaks a header whose checksum is wrong, as in the tests that damage a checkpoint.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" const char* __lsan_default_suppressions() { return "leak:libhdf5"; }

namespace halocell::test {

std::filesystem::path source_path(const std::filesystem::path& relative) {
  return environment("HALOCELL_SOURCE_DIR").value_or(HALOCELL_SOURCE_DIR) / relative;
}

std::optional<std::string> why_no_gpu() {
  if (const GpuSurvey gpus = survey_gpus(); gpus.uuids.empty()) return gpus.why_none;
  [[maybe_unused]] static const auto* const kept = new Devices(open_gpus({0}, {}));  // The driver may go first at exit.
  return std::nullopt;
}

}  // namespace halocell::test
