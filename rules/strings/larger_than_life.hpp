// Larger than Life and HROT (higher-range outer-totalistic) rules: birth and survival at some counts of state 1 over a
// wide neighbourhood.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "compiler/formula_rule.hpp"
#include "rules/strings/wide_neighbourhood.hpp"

namespace halocell::rules {

class LargerThanLife final : public FormulaRule {
 public:
  struct Interval {
    int least = 0;
    int most = 0;
  };
  /// In rising order, with gaps between them.
  using Intervals = std::vector<Interval>;

  struct Definition {
    WideNeighbourhood neighbourhood;
    /// With more than two, a cell that does not survive goes through the others before it is 0.
    int states = 2;
    /// The M of Larger than Life's notation, which has one interval in each list. HROT's has no M.
    std::optional<bool> counts_itself;
    Intervals survival;
    Intervals birth;
  };

  explicit LargerThanLife(Definition definition) : definition_(std::move(definition)) {}

  std::string name() const override;
  int states() const override { return definition_.states; }
  int dimensions() const override { return 2; }
  int reach() const override { return definition_.neighbourhood.reach(); }
  int period() const override { return definition_.neighbourhood.is_triangular() ? 2 : 1; }

 private:
  std::vector<ir::Expression> update(const Inputs& inputs) const override;
  /// Over all the neighbourhood's cells, the middle one included.
  ir::Expression count(const Inputs& inputs) const;

  Definition definition_;
};

/// Reads R5,C0,M1,S34..58,B34..45,NM, Kellie Evans's 5,34,45,34,58, or HROT's R2,C0,S6-9,11,B7-8,NM. Gives nothing for
/// text of another form, and throws InputError for text of this form that is no rule.
std::optional<LargerThanLife> parse_larger_than_life(std::string_view text);

}  // namespace halocell::rules
