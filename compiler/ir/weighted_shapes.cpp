#include "compiler/ir/weighted_shapes.hpp"

namespace halocell::ir {

std::map<Int, Shape> shapes_by_weight(const WeightedCells& cells) {
  std::map<Int, Shape> by_weight;
  std::map<Int, Shape> by_digit;
  for (const auto& [offset, weight] : cells) {
    if (weight != 0) by_weight[weight].push_back(offset);
    for (Int digit = 1, size = weight < 0 ? -weight : weight; digit <= size; digit *= 2) {
      if ((size & digit) != 0) by_digit[weight < 0 ? -digit : digit].push_back(offset);
    }
  }
  return std::move(by_weight.size() <= by_digit.size() ? by_weight : by_digit);
}

}  // namespace halocell::ir
