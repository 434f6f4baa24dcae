// Where one cell lies from another. y grows downwards.
#pragma once

#include <compare>

namespace halocell {

struct Offset {
  int x = 0;
  int y = 0;
  int z = 0;

  friend auto operator<=>(const Offset&, const Offset&) = default;
  friend Offset operator+(const Offset& a, const Offset& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
};

}  // namespace halocell
