// What the tests of the public library share.
#pragma once

#include <gmock/gmock.h>
#include <halocell/halocell.hpp>

#include "tests/support/scratch_files.hpp"

namespace halocell::api {

using test::ScratchFiles;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

inline const Layout kThreeBlocks{.backend = Backend::kReference, .threads = 1, .slices = 3};

inline auto is_refused_with(const std::string& words) {
  return ::testing::Throws<Error>(::testing::AllOf(::testing::Property(&Error::what, ::testing::HasSubstr(words)),
                                                   ::testing::Property(&Error::is_bad_input, true),
                                                   ::testing::Property(&Error::is_on_all_ranks, true)));
}

}  // namespace halocell::api
