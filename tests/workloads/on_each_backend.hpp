// A fixture for tests that run a workload on either back end, and a matcher for the library's refusals.
#pragma once

#include <halocell/run_spec.hpp>

#include "tests/support/expect.hpp"

namespace halocell::test {

/// Instantiate it with the prefix Cpu for Backend::kCpu, and with Gpu for Backend::kCuda.
class OnEachBackend : public ::testing::TestWithParam<api::Backend> {
 protected:
  void SetUp() override {
    if (GetParam() == api::Backend::kCuda) {
      SKIP_WITHOUT_GPU();
    }
  }
};

/// Matches a callable that throws the library's error for bad input, with these words in it.
inline auto is_bad_input_with(const std::string& words) {
  using namespace ::testing;
  return Throws<api::Error>(
      AllOf(Property(&api::Error::is_bad_input, true), Property(&api::Error::what, HasSubstr(words))));
}

}  // namespace halocell::test
