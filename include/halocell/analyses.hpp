// What is worked out from the cells beyond their observables.
#pragma once

#include <cstdint>

#pragma GCC visibility push(default)

namespace halocell::api {

struct Analyses {};

}  // namespace halocell::api

#pragma GCC visibility pop
