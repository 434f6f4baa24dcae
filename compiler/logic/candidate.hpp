// A circuit in the making: an adder tree that stays as it is, and a residual logic that searches work on.
#pragma once

#include <optional>
#include <span>

#include "compiler/bitblast/signals.hpp"
#include "compiler/logic/truth_table.hpp"

namespace halocell {

/// What a circuit must compute: the low `outputs` bits of each transition's `next`.
struct Goal {
  TruthTable table;
  int outputs = 0;
};

struct Candidate {
  StencilCircuit tree;
  /// The goal as a function of the adder tree's outputs. Values that no transition gives stay free.
  Specification specification;
  Circuit residual;
};

/// Adder tree and residual logic as one, not pruned.
StencilCircuit joined(StencilCircuit tree, const Circuit& residual);

/// With no residual logic yet, and without outputs of the adder tree that are constant or repeat another. Nothing if
/// the adder tree hides something that the goal depends on, or if it gives more than `most_cases` values.
std::optional<Candidate> candidate_behind(StencilCircuit tree, const Goal& goal, std::size_t most_cases);

/// The same circuit with all of the column stage in the residual logic, or the candidate as it is if that takes too
/// many cases.
Candidate opened(Candidate candidate, const Goal& goal, std::size_t most_cases);

/// The specification of a circuit that gives `outputs[i]` for `inputs[i]`, each a number with a bit for each signal.
Specification specify(std::span<const std::uint64_t> inputs, int input_count, std::span<const unsigned> outputs,
                      int output_count);

}  // namespace halocell
