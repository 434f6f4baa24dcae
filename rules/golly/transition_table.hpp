// A @TABLE section, read: a list of transitions, of which the first that matches gives the next state.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <vector>

#include "compiler/diagram/layered_diagram.hpp"
#include "compiler/ir/neighbourhood.hpp"
#include "compiler/ir/rule.hpp"
#include "rules/golly/rule_text.hpp"

namespace halocell::rules {

inline constexpr int kMaxTableStates = 256;
inline constexpr std::size_t kMaxTableCells = 9;
/// Counted with each value of the bound variables, and without the symmetries.
inline constexpr std::size_t kMaxTransitions = 500'000;

using StateSet = std::bitset<kMaxTableStates>;

/// With a value for each of its bound variables, so that its inputs are independent.
struct TableTransition {
  /// For each cell, a place among the table's sets.
  std::array<std::uint32_t, kMaxTableCells> inputs{};
  State output = 0;
};

/// Which input each cell is held against.
using Arrangement = std::array<std::uint8_t, kMaxTableCells>;

struct TransitionTable {
  int states = 0;
  /// The centre, and then its neighbours clockwise.
  std::vector<Offset> cells;
  /// All different. The set of one state is at that state's own place.
  std::vector<StateSet> sets;
  std::vector<TableTransition> transitions;
  /// The symmetries. With `permute` there is only the first, and the neighbours match in any order.
  std::vector<Arrangement> arrangements;
  bool permute = false;
};

/// Throws InputError, with the line.
TransitionTable parse_table(const RuleSection& section);

/// With the cells in the table's order. Throws InputError as soon as the work or the memory passes a fixed limit.
LayeredDiagram diagram_of(const TransitionTable& table);

}  // namespace halocell::rules
