// How pictures and films look.
#pragma once

#include <cstdint>

#pragma GCC visibility push(default)

namespace halocell::api {

struct PictureStyle {};

}  // namespace halocell::api

#pragma GCC visibility pop
