// A rule as a formula over whole planes of bits, for rules that a StencilCircuit cannot hold: those of a long reach, of
// one or three dimensions, with random numbers, or with a table to look up.
//
// A kernel streams along the last axis of the grid, and works the formula out at every step. It starts `lead` steps
// early, with all that it remembers at 0, and takes the cells that its first result does not depend on to be 0.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "compiler/ir/neighbourhood.hpp"

namespace halocell {

/// What a kernel does by a function of its template's, in place of gates.
enum class Routine {
  /// From the planes of some cells to the next state, through the table's DecisionDiagram.
  kLookUp,
  /// Counts the cells in state 1 along the outline in the table.
  kOutline,
  /// For each of the rule's chances, whether the cell's random number is below it.
  kChances,
};

struct Operation {
  enum Kind {
    kConstant,  // `value` is 0 or 1.
    kPlane,     // Plane `value` of the cells.
    kInside,    // The cells that are not beyond a dead edge.
    kOdd,       // The cells with an odd x + y + z.
    kGate,      // `value` is the table of a Gate.
    kShift,
    kRemembered,  // What memory `value` was given in the step before.
    kRoutine,     // `value` is the Routine.
    kResult,      // Result `value` of a routine.

    // These are only in a StagedProgram.
    kMask,     // Its mask number `value`.
    kUniform,  // Its uniform bit number `value`.
    kResidue,  // Bit `value` of coordinate offset.x, or of the generation, modulo offset.y.

    // This is only in a WordProgram.
    kRotation,  // The operand `value` words further round its row.
  };

  Kind kind = kConstant;
  int value = 0;
  Offset offset;
  std::vector<int> operands;

  friend auto operator<=>(const Operation&, const Operation&) = default;
};

struct RowProgram {
  /// Each reads only earlier ones. A shift gives each cell the bit of the cell at its offset.
  std::vector<Operation> operations;
  /// The next state, by plane.
  std::vector<int> outputs;
  /// What each memory is given for the next step.
  std::vector<int> memories;
  int lead = 0;
  /// The results of each kind of routine that it calls.
  std::map<Routine, int> results;
  std::vector<std::uint32_t> table;

  /// For each operation, whether an output depends on it. Only those are counted.
  std::vector<bool> needed() const;
  int count(Operation::Kind kind) const;
};

class RowBuilder;

/// One bit for each cell of the grid.
struct Signal {
  RowBuilder* builder = nullptr;
  int index = 0;

  /// Along the axis of the stream, this works a signal out once more, and previous() does not.
  Signal at(const Offset& offset) const;
  Signal previous() const;
};

/// The bits of a state or a number, the lowest first.
using Signals = std::vector<Signal>;

Signal gate(std::uint8_t table, Signal a, Signal b, Signal c);
inline Signal operator~(Signal a) { return gate(0x0F, a, a, a); }
inline Signal operator&(Signal a, Signal b) { return gate(0xC0, a, b, b); }
inline Signal operator|(Signal a, Signal b) { return gate(0xFC, a, b, b); }
inline Signal operator^(Signal a, Signal b) { return gate(0x3C, a, b, b); }
inline Signal select(Signal condition, Signal if_set, Signal if_clear) {
  return gate(0xCA, condition, if_set, if_clear);
}

Signals at(const Signals& signals, const Offset& offset);
Signals previous(const Signals& signals);

/// Makes each distinct operation once, folds constants, and merges gates wherever three inputs are enough.
class RowBuilder {
 public:
  RowBuilder() = default;
  RowBuilder(const RowBuilder&) = delete;
  RowBuilder& operator=(const RowBuilder&) = delete;

  Signal constant(bool value) { return add({Operation::kConstant, value ? 1 : 0}); }
  Signals planes(int count);
  Signal inside() { return add({Operation::kInside}); }
  Signal odd() { return add({Operation::kOdd}); }
  Signals call(Routine routine, const Signals& inputs, int results);

  /// A new memory, which remember() must fill. It may feed itself, but not through a shift.
  Signal memory();
  void remember(Signal memory, Signal next);

  Signal gate(std::uint8_t table, const Signals& inputs);
  Signal shift(Signal signal, const Offset& offset);
  Signal delay(Signal signal);

  Signal add(const Operation& operation);
  const RowProgram& so_far() const { return program_; }

  RowProgram finish(const Signals& next_state, int lead, std::vector<std::uint32_t> table = {}) const;

 private:
  /// The inputs of one gate that can stand for a gate on these.
  std::vector<int> widest_cut(const Signals& inputs) const;
  /// The signal's truth table over `cut`, in a Gate's order.
  std::uint8_t table_over(int signal, const std::vector<int>& cut) const;

  RowProgram program_;
  std::map<Operation, int> known_;
  std::map<int, int> delayed_;
};

}  // namespace halocell
