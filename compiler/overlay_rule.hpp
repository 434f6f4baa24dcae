// A rule of up to 32 states that is laid over a two-state rule on 3 x 3 cells. Its formulas see the cell's own state,
// what the two-state rule makes of it, and which states are near. So its circuit is that rule's, with some more gates.
#pragma once

#include "compiler/ir/expression.hpp"
#include "compiler/ir/formulas.hpp"
#include "compiler/ir/rule.hpp"
#include "compiler/logic/overlay_circuit.hpp"

namespace halocell {

/// What the formulas of an OverlayRule are made of.
class OverlayInputs {
 public:
  explicit OverlayInputs(int states) : formulas_{.values = {{0, states - 1}}} {}

  ir::Expression state() { return value(0); }
  /// See OverlayQuery.
  ir::Expression lives(StateMask alive) { return answer({OverlayQuery::kLives, alive}); }
  ir::Expression sees(StateMask states) { return answer({OverlayQuery::kSees, states}); }

  /// Their values are the state, and then the answers to the queries.
  const ir::Formulas& formulas() const { return formulas_; }
  const std::vector<OverlayQuery>& queries() const { return queries_; }
  /// The node of each value.
  std::vector<ir::Id> leaves();

 private:
  ir::Expression value(std::size_t number);
  ir::Expression answer(const OverlayQuery& query);

  ir::Formulas formulas_;
  std::vector<OverlayQuery> queries_;
};

class OverlayRule final : public Rule {
 public:
  struct Kind {
    int states = 0;
    /// The next state.
    ir::Expression (*update)(OverlayInputs&) = nullptr;
    std::vector<Colour> colours;
  };

  /// `plain` lowers to a circuit. It has `neighbours` both above and below a cell.
  OverlayRule(std::string name, Kind kind, RulePointer plain, std::vector<Offset> neighbours);

  std::string name() const override { return name_; }
  int states() const override { return kind_.states; }
  int dimensions() const override { return 2; }
  int reach() const override { return 1; }
  std::vector<Colour> colours() const override { return kind_.colours; }
  State next(const Neighbourhood& cells) const override;
  Lowering lower() const override;

 private:
  struct Decision;

  void check(const StencilCircuit& circuit) const;

  std::string name_;
  Kind kind_;
  RulePointer plain_;
  std::vector<Offset> neighbours_;
  std::shared_ptr<const Decision> decision_;
};

}  // namespace halocell
