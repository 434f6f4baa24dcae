// Checks that tests of every folder make.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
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

}  // namespace halocell::test

#define SKIP_WITHOUT_GPU() \
  if (const auto gpus = halocell::survey_gpus(); gpus.uuids.empty()) GTEST_SKIP() << gpus.why_none
