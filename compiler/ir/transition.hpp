// Runs formulas on cells that are states, one cell at a time.
#pragma once

#include "compiler/ir/evaluate.hpp"
#include "compiler/ir/formulas.hpp"

namespace halocell::ir {

/// Of formulas with one phase, synchronous or on a checkerboard. A state holds the planes of each value in turn, from
/// its lowest bit. Threads may share it.
class Transition {
 public:
  /// The formulas must outlive this. Mask k is whether the cell's random number is below `chances[k]`.
  explicit Transition(const Formulas& formulas, const std::vector<double>& chances = {});

  int states() const { return states_; }
  State next(const Neighbourhood& cells) const;

  /// The cells that it reads besides its own, in reading order.
  std::vector<Offset> neighbours() const;
  /// All that a state shows to other cells.
  std::vector<Int> seen_as(State state) const;

 private:
  /// A read or a sum.
  struct Input {
    std::span<const Offset> cells;
    std::vector<Int> by_state;
  };

  Input input_of(Id id) const;
  template <class StateAt>
  State updated(const Neighbourhood& cells, const Offset& place, const StateAt& state_at) const;

  const Formulas& formulas_;
  int states_ = 2;
  std::vector<Input> inputs_;
  /// Of the masks, which follow the inputs among the leaves.
  std::vector<std::uint64_t> thresholds_;
  /// Then the last leaf is whether the cell is odd.
  bool reads_parity_ = false;
  std::optional<Evaluator> evaluate_;
};

}  // namespace halocell::ir
