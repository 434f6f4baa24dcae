// The options of a table and a plot of means, which `run` and `gather` share.
#pragma once

#include <halocell/measurements.hpp>
#include <halocell/options.hpp>

namespace halocell::api {

std::vector<Option> means_options(Estimates& estimates);

}  // namespace halocell::api
