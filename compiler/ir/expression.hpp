// Formulas written with C++'s operators, as the built-in rules of states are.
#pragma once

#include "compiler/ir/graph.hpp"

namespace halocell::ir {

/// A kResidue of this, modulo 2, is whether x + y + z is odd. Only the formulas of a FormulaRule have one.
inline constexpr int kCoordinateSum = kFirstSide + 3;

/// A whole number in a graph, which must outlive it. A truth is 0 or 1.
struct Expression {
  Graph* graph = nullptr;
  Id id = 0;
};

/// An expression, or a constant beside one.
struct Operand {
  Operand(Expression expression) : graph(expression.graph), value(expression.id) {}  // NOLINT(*-explicit-*)
  Operand(int constant) : value(constant) {}                                         // NOLINT(*-explicit-*)

  Id in(Graph& home) const { return graph != nullptr ? value : home.whole(value); }

  Graph* graph = nullptr;
  int value = 0;
};

inline Expression combined(Op op, Operand a, Operand b) {
  Graph& graph = a.graph != nullptr ? *a.graph : *b.graph;
  const Id first = a.in(graph);
  return {&graph, graph.binary(op, first, b.in(graph))};
}

inline Expression operator+(Operand a, Operand b) { return combined(Op::kAdd, a, b); }
inline Expression operator-(Operand a, Operand b) { return combined(Op::kSubtract, a, b); }
inline Expression operator*(Operand a, Operand b) { return combined(Op::kMultiply, a, b); }
inline Expression operator&(Operand a, Operand b) { return combined(Op::kAnd, a, b); }
inline Expression operator|(Operand a, Operand b) { return combined(Op::kOr, a, b); }
inline Expression operator^(Operand a, Operand b) { return combined(Op::kXor, a, b); }
inline Expression operator<=(Operand a, Operand b) { return combined(Op::kAtMost, a, b); }
inline Expression is(Operand a, Operand b) { return combined(Op::kEqual, a, b); }

inline Expression select(Expression condition, Operand if_true, Operand if_false) {
  Graph& graph = *condition.graph;
  const Id first = if_true.in(graph);
  return {&graph, graph.select(condition.id, first, if_false.in(graph))};
}

/// `entry(i)` where the index is i. The index is never below 0.
template <class Entry>
Expression table(Expression index, const Entry& entry) {
  Graph& graph = *index.graph;
  std::vector<Id> entries;
  for (int i = 0; i <= graph.range(index.id).high; ++i) entries.push_back(graph.whole(entry(i)));
  return {&graph, graph.table(index.id, std::move(entries))};
}

/// What reads only its own cell, added up over the cells of a shape.
inline Expression sum(Expression of_one_cell, Shape shape) {
  return {of_one_cell.graph, of_one_cell.graph->sum(of_one_cell.id, std::move(shape))};
}

}  // namespace halocell::ir
