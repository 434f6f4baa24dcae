// A circuit in the making: a front that stays as it is, and a tail that searches work on.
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

struct Draft {
  StencilCircuit front;
  /// The goal as a function of the front's outputs. Values that no transition gives stay free.
  Specification specification;
  Circuit tail;
};

/// Front and tail as one, not pruned.
StencilCircuit joined(StencilCircuit front, const Circuit& tail);

/// With no tail yet, and without outputs of the front that are constant or repeat another. Nothing if the front
/// hides something that the goal depends on, or if it gives more than `most_cases` values.
std::optional<Draft> draft_behind(StencilCircuit front, const Goal& goal, std::size_t most_cases);

/// The same circuit with all of the column stage in the tail, or the draft as it is if that takes too many cases.
Draft opened(Draft draft, const Goal& goal, std::size_t most_cases);

/// The specification of a circuit that gives `outputs[i]` for `inputs[i]`, each a number with a bit for each signal.
Specification specify(std::span<const std::uint64_t> inputs, int input_count, std::span<const unsigned> outputs,
                      int output_count);

}  // namespace halocell
