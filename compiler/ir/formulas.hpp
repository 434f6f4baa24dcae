// A whole rule in the intermediate representation: a cell's values, and phases that each give them anew.
#pragma once

#include <algorithm>

#include "compiler/ir/graph.hpp"
#include "compiler/ir/scheme.hpp"

namespace halocell::ir {

/// A mistake that ends a run.
struct Fault {
  /// Whether a cell makes it.
  Id condition = 0;
  int line = 0;
  std::string message;
};

struct Phase {
  Scheme scheme;
  int line = 0;
  /// Each value of the cell, or of each cell of a block in reading order. A block's offsets count from its first cell.
  std::vector<Id> next;
  std::vector<Fault> faults;

  /// Its values, and then the conditions of its faults.
  std::vector<Id> roots() const {
    std::vector<Id> all = next;
    for (const Fault& fault : faults) all.push_back(fault.condition);
    return all;
  }
  void set_roots(std::span<const Id> roots) {
    auto root = roots.begin();
    for (Id& value : next) value = *root++;
    for (Fault& fault : faults) fault.condition = *root++;
  }
};

struct Formulas {
  Graph graph;
  int dimensions = 2;
  /// What each of a cell's values can be, if all are whole numbers. Each range has 0 in it.
  std::vector<Range> values;
  std::vector<Phase> phases;

  /// Those of each phase in turn.
  std::vector<Id> roots() const {
    std::vector<Id> all;
    for (const Phase& phase : phases) std::ranges::copy(phase.roots(), std::back_inserter(all));
    return all;
  }
  void set_roots(std::span<const Id> roots) {
    for (Phase& phase : phases) {
      phase.set_roots(roots);
      roots = roots.subspan(phase.next.size() + phase.faults.size());
    }
  }
};

/// The planes that a value is stored in. They hold it modulo 2^planes.
inline int planes_of(const Range& range) {
  int planes = 1;
  while ((range.high - range.low) >> planes != 0) ++planes;
  return planes;
}

/// The value that those planes stand for. It is past the range if they are not a value's.
inline Int value_of_planes(const Range& range, Int bits) {
  return range.low + ((bits - range.low) & ((Int{1} << planes_of(range)) - 1));
}

/// A rule's calls of chance(), random() and random_below() are numbered in the order of its text. Any later ones share
/// the last number.
inline constexpr int kSites = 64;

}  // namespace halocell::ir
