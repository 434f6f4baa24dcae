// Cyclic automata: a cell takes the next state of a cycle once enough of its neighbours have that state.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/formula_rule.hpp"

namespace halocell::rules {

class Cyclic final : public FormulaRule {
 public:
  struct Definition {
    int radius = 1;
    int threshold = 1;
    int states = 3;
    /// Von Neumann's neighbourhood, in place of Moore's square.
    bool is_diamond = false;
    /// Greenberg and Hastings's excitable medium: only state 0 waits for its neighbours.
    bool is_excitable = false;
  };

  explicit Cyclic(const Definition& definition) : definition_(definition) {}

  std::string name() const override;
  int states() const override { return definition_.states; }
  int dimensions() const override { return 2; }
  int reach() const override { return definition_.radius; }

 private:
  /// The middle cell is among them. It is never in the state that it waits for.
  ir::Shape neighbourhood() const;
  std::vector<ir::Expression> update(const Inputs& inputs) const override;

  Definition definition_;
};

bool has_cyclic_form(std::string_view text);

/// Reads MCell's R1/T3/C3/NM and R2/T4/C5/NN/GH. Gives nothing for text of another form, and throws InputError for
/// text of this form that is no rule.
std::optional<Cyclic> parse_cyclic(std::string_view text);

}  // namespace halocell::rules
