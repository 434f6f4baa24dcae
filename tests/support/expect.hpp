// Checks that tests of every folder make.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "device/gpus.hpp"

namespace halocell::test {

/// Matches a callable that throws an InputError with these words in it.
inline auto is_refused_with(const std::string& words) {
  return ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(words));
}

/// A file of the source tree, which $HALOCELL_SOURCE_DIR names if it has moved since the build.
std::filesystem::path source_path(const std::filesystem::path& relative);

/// Nothing if there is one. It then stays open, or each run of a test would pay a fifth of a second to start it.
std::optional<std::string> why_no_gpu();

}  // namespace halocell::test

/// CI installs each tool that a test is held against, so there one that is missing is a failure.
#define SKIP_FOR_WANT_OF(tool)                                         \
  do {                                                                 \
    if (std::getenv("CI") != nullptr) FAIL() << "CI lacks " << (tool); \
    GTEST_SKIP() << "it needs " << (tool);                             \
  } while (false)

#define SKIP_WITHOUT_GPU() \
  if (const auto why = halocell::test::why_no_gpu()) GTEST_SKIP() << *why
