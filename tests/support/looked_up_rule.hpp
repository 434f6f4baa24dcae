// A rule for tests of the look-up. It reads all nine cells, has no symmetry, fills empty space and never settles.
#pragma once

#include "compiler/ir/lowering.hpp"

namespace halocell::test {

class LookedUpRule final : public Rule {
 public:
  explicit LookedUpRule(int states) : states_(states) {}

  std::string name() const override { return "LookedUp"; }
  int states() const override { return states_; }
  int dimensions() const override { return 2; }
  int reach() const override { return 1; }

  State next(const Neighbourhood& cells) const override {
    int total = 0;
    for (int i = 0; i < kCells; ++i) total = added(total, i, cells(i % 3 - 1, i / 3 - 1));
    return static_cast<State>(total);
  }

  /// A node for each cell and total so far.
  Lowering lower() const override {
    DecisionDiagram diagram{states_};
    for (int i = 0; i < kCells; ++i) {
      diagram.cells.push_back({i % 3 - 1, i / 3 - 1});
      for (int entry = 0; entry < states_ * states_; ++entry) {
        const int total = added(entry / states_, i, entry % states_);
        diagram.entries.push_back(i + 1 < kCells ? ((i + 1) * states_ + total) * states_ : total);
      }
    }
    return {diagram};
  }

 private:
  static constexpr int kCells = 9;

  int added(int total, int cell, int state) const {
    return (total + 1 + state * (cell + 1) + state / (cell + 2)) % states_;
  }

  int states_;
};

}  // namespace halocell::test
