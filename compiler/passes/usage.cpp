#include "compiler/passes/usage.hpp"

#include <bit>

#include "compiler/ir/evaluate.hpp"

namespace halocell::ir {
namespace {

constexpr int kDrawOperations = 60;

/// `odd` has a bit for each axis, and for the generation, whose coordinate is odd.
bool leaves_alone(Graph& graph, const Phase& phase, unsigned odd) {
  const std::vector<Id> roots = rewritten(graph, phase.roots(), [&](Id id) {
    return graph[id].op == Op::kResidue && graph.range(id).high == 1 ? graph.whole(odd >> graph[id].value & 1) : id;
  });
  for (int i = 0; i < std::ssize(roots); ++i) {
    const Node& node = graph[roots[i]];
    const bool is_kept = node.op == Op::kRead && node.value == i && node.offset == Offset{};
    if (!(i < std::ssize(phase.next) ? is_kept : graph.is(roots[i], 0))) return false;
  }
  return true;
}

int due_parity(Graph& graph, const Phase& phase, int dimensions) {
  const auto on_residue = [&](Id id) { return (graph.facts(id).sources & kOnResidue) != 0; };
  if (phase.scheme.kind != Scheme::kSynchronous || std::ranges::none_of(phase.next, on_residue)) return -1;
  for (unsigned due = 0; due < 4; ++due) {
    const unsigned counted = ((1U << dimensions) - 1) | (due >= 2 ? 1U << kGeneration : 0);
    bool holds = true;
    for (unsigned odd = 0; odd < 2U << kGeneration && holds; ++odd)
      holds = (std::popcount(odd & counted) + due) % 2 == 0 || leaves_alone(graph, phase, odd);
    if (holds) return static_cast<int>(due);
  }
  return -1;
}

}  // namespace

Usage usage_of(Formulas formulas) {
  using enum Usage::Arithmetic;
  Graph& graph = formulas.graph;
  Usage usage;
  for (const Phase& phase : formulas.phases) {
    for (const Id id : graph.needed(phase.next)) {
      const Node& node = graph[id];
      if (graph.is_uniform(id)) continue;
      const bool draws = node.op >= Op::kRandomBits && node.op <= Op::kChance;
      const bool is_plain =
          node.op == Op::kRead || node.op == Op::kWrap || (node.op >= Op::kAdd && node.op <= Op::kMultiply);
      usage.operations += draws ? kDrawOperations : node.op >= Op::kAdd && node.op != Op::kWrap ? 1 : 0;
      if (node.op == Op::kRead && node.offset != Offset{})
        usage.reads_of_a_value += 1.0 / static_cast<double>(phase.next.size());
      usage.arithmetic = std::max(usage.arithmetic, node.op == Op::kCall && is_transcendental(node) ? kTranscendental
                                                    : is_plain && node.type != Type::kDouble        ? kPlain
                                                                                                    : kMixed);
    }
    usage.due_parities.push_back(due_parity(graph, phase, formulas.dimensions));
  }
  return usage;
}

}  // namespace halocell::ir
