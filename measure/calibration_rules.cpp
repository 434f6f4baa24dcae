#include "measure/calibration_rules.hpp"

#include <fmt/format.h>

#include "rules/catalogue.hpp"

namespace halocell {
namespace {

/// Griffeath's cyclic automaton, which keeps all its states in use and is too large for a circuit.
RulePointer cyclic_rule() {
  constexpr int kStates = 10;
  std::string table = fmt::format(
      "@RULE cyclic\n@TABLE\nn_states:{}\nneighborhood:vonNeumann\nsymmetries:rotate4\n"
      "var a={{0,1,2,3,4,5,6,7,8,9}}\nvar b=a\nvar c=a\n",
      kStates);
  for (int state = 0; state < kStates; ++state)
    table += fmt::format("{0},{1},a,b,c,{1}\n", state, (state + 1) % kStates);
  return restore_rule("cyclic", table, {});
}

}  // namespace

std::vector<RulePointer> counting_rules() {
  return {parse_rule("B12/S34V"), parse_rule("B25/S1467"), parse_rule("B36/S23"), parse_rule("B35678/S4678")};
}

std::vector<RulePointer> varied_rules() {
  return {parse_rule("R3,C0,M0,S12..23,B13..18,NM"),
          cyclic_rule(),
          restore_rule("domany-kinzel", "", {{"p1", 0.8}, {"p2", 0.6}}),
          parse_rule("3D5..8/6,7"),
          parse_rule("23/37/6"),
          parse_rule("R11,C0,M1,S150..260,B140..190,NM"),
          restore_rule("ising", "", {{"temperature", 3}}),
          parse_rule("W110"),
          parse_rule("R4,C3,M0,S9..20,B10..14,NN"),
          parse_rule("B2ak3cejr4-in/S1e2-k3aqy4wz6c"),
          parse_rule("3D1..3/2F"),
          restore_rule("forest-fire", "", {{"growth", 0.03}})};
}

}  // namespace halocell
