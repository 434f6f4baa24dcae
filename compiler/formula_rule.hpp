// A rule of states that is written once, as formulas. They are interpreted for its reference semantics, and compiled
// for kernels.
#pragma once

#include "compiler/ir/expression.hpp"
#include "compiler/ir/formulas.hpp"
#include "compiler/ir/rule.hpp"

namespace halocell {

class FormulaRule : public Rule {
 public:
  State next(const Neighbourhood& cells) const final;
  Lowering lower() const final;
  ir::Formulas formulas() const;

 protected:
  /// What a rule's formulas are made of.
  struct Inputs {
    ir::Formulas& formulas;

    /// The state of the cell at an offset, or for a rule with several soup planes, one of those.
    ir::Expression at(const Offset& offset, int plane = 0) const;
    /// Whether the cell's random number is below the rule's chance of that number.
    ir::Expression passes(int chance) const;
    /// Whether the cell's x + y + z is odd. The rule's period() must then be even.
    ir::Expression is_odd() const;
  };

  /// The next state, or each of its soup planes.
  virtual std::vector<ir::Expression> update(const Inputs& inputs) const = 0;
  /// Synchronous, or a checkerboard.
  virtual Scheme scheme() const { return {}; }

 private:
  struct Interpreter;
  static std::shared_ptr<Interpreter> new_interpreter();

  std::shared_ptr<Interpreter> interpreter_ = new_interpreter();
};

}  // namespace halocell
