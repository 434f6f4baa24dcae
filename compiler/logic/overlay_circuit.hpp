// Builds the circuit of an OverlayRule around that of its two-state rule, which is searched for only once.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/ir/neighbourhood.hpp"
#include "compiler/logic/circuit.hpp"

namespace halocell {

/// A bit for each of up to 32 states.
using StateMask = std::uint32_t;

/// A question about the 3 x 3 cells around a cell, with a yes or no for an answer.
struct OverlayQuery {
  enum Kind {
    /// Whether the two-state rule makes the cell alive, if these states are the live ones.
    kLives,
    /// Whether the cell or a neighbour is in one of them.
    kSees
  };

  Kind kind = kLives;
  StateMask states = 0;

  friend bool operator==(const OverlayQuery&, const OverlayQuery&) = default;
};

/// The inputs of `decision` are the cell's planes, and then the answers. Its outputs are the next state.
StencilCircuit overlay_circuit(const StencilCircuit& plain, const std::vector<Offset>& neighbours, int states,
                               const std::vector<OverlayQuery>& queries, const Circuit& decision);

}  // namespace halocell
