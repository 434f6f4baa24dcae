// How much of its neighbourhood a rule of radius 1 can see.
#pragma once

#include <algorithm>
#include <vector>

#include "compiler/ir/neighbourhood.hpp"

namespace halocell {

struct Dependence {
  /// The neighbours that can matter, the centre left out.
  std::vector<Offset> neighbours;
  /// States of one class are alike as neighbours. Classes are numbered from 0.
  std::vector<int> class_of_state;

  int classes() const { return std::ranges::max(class_of_state) + 1; }
};

}  // namespace halocell
