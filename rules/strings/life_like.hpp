// Life and its relatives: the live cells of a 3 x 3 square decide whether the centre is born or survives.
// In a Generations rule a cell that does not survive goes through all the further states before it is empty again.
#pragma once

#include <bitset>
#include <string>

#include "compiler/ir/dependence.hpp"
#include "compiler/ir/rule.hpp"
#include "rules/strings/moore_table.hpp"

namespace halocell::rules {

class LifeLike final : public Rule {
 public:
  using Counts = std::bitset<9>;
  enum class Notation { kLists, kMap };

  /// Outer-totalistic, with two states.
  LifeLike(Counts birth, Counts survival, Neighbours neighbours);
  /// `notation` must be able to spell the table.
  LifeLike(const MooreTable& table, Neighbours neighbours, int states, Notation notation)
      : table_(table), neighbours_(neighbours), states_(states), notation_(notation) {}

  std::string name() const override;
  int states() const override { return states_; }
  int dimensions() const override { return 2; }
  int reach() const override { return 1; }
  State next(const Neighbourhood& cells) const override;
  Lowering lower() const override;

  Dependence dependence() const;

 private:
  MooreTable table_;
  Neighbours neighbours_;
  int states_ = 2;
  Notation notation_ = Notation::kLists;
};

}  // namespace halocell::rules
