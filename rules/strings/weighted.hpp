// MCell's Weighted Life and Weighted Generations: birth and survival at listed sums over 3 x 3 cells, each of which
// adds the weight of its place times that of its state. A cell that does not survive goes through all the further
// states.
#pragma once

#include <array>
#include <optional>
#include <set>
#include <string_view>

#include "compiler/formula_rule.hpp"

namespace halocell::rules {

class Weighted final : public FormulaRule {
 public:
  /// In Weighted Life only state 1 has a weight, and a sum below 0 counts as 0. In Weighted Generations the middle
  /// cell has none.
  enum class Game { kLife, kGenerations };

  struct Definition {
    Game game = Game::kLife;
    /// In reading order.
    std::array<int, 9> place_weights{};
    /// One for each state.
    std::vector<int> state_weights = {};
    std::set<int> survival = {};
    std::set<int> birth = {};
  };

  explicit Weighted(Definition definition) : definition_(std::move(definition)) {}

  std::string name() const override;
  int states() const override { return static_cast<int>(definition_.state_weights.size()); }
  int dimensions() const override { return 2; }
  int reach() const override { return 1; }

 private:
  std::vector<ir::Expression> update(const Inputs& inputs) const override;

  Definition definition_;
};

bool has_weighted_life_form(std::string_view text);
bool has_weighted_generations_form(std::string_view text);

/// Reads NW1,NN2,NE1,WW2,ME0,EE2,SW1,SS2,SE1,HI0,RS2,RS4,RB4 and WeightedGen,C4,SW0;2;0;1,PW1;1;1;1;1;1;1;1,RS6;7,RB4.
/// Gives nothing for text of another form, and throws InputError for text of these forms that is no rule.
std::optional<Weighted> parse_weighted(std::string_view text);

}  // namespace halocell::rules
