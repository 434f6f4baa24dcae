// The values that a whole-number node can take, found by trying every value of a few nodes beneath it.
#pragma once

#include <functional>
#include <unordered_map>

#include "compiler/ir/graph.hpp"

namespace halocell::ir {

/// Nodes whose values settle another's, in order.
using Cut = std::vector<Id>;

class Values {
 public:
  /// It tries at most `max_cases` at a time. The graph must outlive this, and may grow.
  Values(const Graph& graph, double max_cases) : graph_(graph), max_cases_(max_cases) {}

  /// In order. Some may not occur. Null if there are too many.
  const std::vector<Int>* of(Id id);
  /// Calls `visit` with every choice of values for the cut, which must not have too many.
  void for_each_case(const Cut& cut, const std::function<void(std::span<const Int>)>& visit);

 private:
  const Graph& graph_;
  double max_cases_;
  std::vector<Cut> cuts_;
  std::unordered_map<Id, std::vector<Int>> known_;
};

/// A deep cut of a node that has at most `max_cases`, made of those that `cut_of` gives for its operands. It is the
/// node itself if there is none, and for an input or a sum.
Cut joined_cut(const Graph& graph, Id id, double max_cases, const std::function<Cut(Id)>& cut_of);

}  // namespace halocell::ir
