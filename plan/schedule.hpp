// A parameter that changes with the generation.
#pragma once

#include <string>
#include <vector>

#include "base/box.hpp"

namespace halocell {

struct Schedule {
  struct Knot {
    Index generation = 0;
    double value = 0;
  };

  /// As the rule spells it.
  std::string parameter;
  /// At least one, in rising order.
  std::vector<Knot> points;
  /// The parameter is a whole number, and takes the nearest.
  bool is_whole = false;

  /// For the step that leaves this generation: linear between the points, and constant beyond them.
  double at(Index generation) const;
};

}  // namespace halocell
