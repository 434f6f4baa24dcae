// A weighted sum over cells, as a few plain sums.
#pragma once

#include "compiler/ir/graph.hpp"

namespace halocell::ir {

using WeightedCells = std::vector<std::pair<Offset, Int>>;

/// A shape for each weight, or for each binary digit of them where that makes fewer.
std::map<Int, Shape> shapes_by_weight(const WeightedCells& cells);

}  // namespace halocell::ir
