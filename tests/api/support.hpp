// What the tests of the public library share.
#pragma once

#include <gmock/gmock.h>
#include <halocell/halocell.hpp>

#include <algorithm>

#include "tests/support/scratch_files.hpp"

namespace halocell::api {

using test::ScratchFiles;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

inline const Layout kThreeBlocks{.backend = Backend::kReference, .threads = 1, .slices = 3};

struct Calling final : Observer {
  explicit Calling(std::function<void(Simulation&)> given) : work(std::move(given)) {}
  void observe(Simulation& simulation) override { work(simulation); }
  std::function<void(Simulation&)> work;
};

template <class Value>
std::vector<Value> column_of(const std::vector<Column>& columns, const std::string& name) {
  return std::get<std::vector<Value>>(
      columns.at(std::ranges::find(columns, name, &Column::name) - columns.begin()).values);
}

inline auto is_refused_with(const std::string& words) {
  return ::testing::Throws<Error>(::testing::AllOf(::testing::Property(&Error::what, ::testing::HasSubstr(words)),
                                                   ::testing::Property(&Error::is_bad_input, true),
                                                   ::testing::Property(&Error::is_on_all_ranks, true)));
}

}  // namespace halocell::api
