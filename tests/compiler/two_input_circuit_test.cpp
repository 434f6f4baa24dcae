#include "compiler/logic/two_input_circuit.hpp"

#include <gtest/gtest.h>

#include "compiler/logic/circuit_cost.hpp"
#include "rules/catalogue.hpp"
#include "tests/support/circuit_of.hpp"
#include "tests/support/random_rule_strings.hpp"

namespace halocell::test {
namespace {

/// Up to 64,000 neighbourhoods of any bits, which include states that the rule lacks.
void expect_same_function(const StencilCircuit& wanted, const StencilCircuit& found, Dice& dice) {
  std::vector<std::uint64_t> cells(std::size_t{9} * wanted.planes());
  for (int round = 0; round < 1000; ++round) {
    for (std::uint64_t& word : cells) word = dice.bits();
    ASSERT_EQ(found.evaluate(cells), wanted.evaluate(cells));
  }
}

TEST(TwoInputCircuit, IsTheSameFunctionInFewerInstructionsOfTwoOperands) {
  Dice dice(5);
  std::vector<std::string> names{"B3/S23", "B3678/S34678", "B2/S34H", "/2/3", "345/2/4", "23/3/11", "WireWorld"};
  for (int draw = 0; draw < 3; ++draw) names.insert(names.end(), {random_hensel(dice), random_map(dice, 22)});
  int improved = 0;
  for (const std::string& name : names) {
    SCOPED_TRACE(name);
    const StencilCircuit circuit = circuit_of(*rules::parse_rule(name));
    const StencilCircuit* found = two_input_circuit(circuit);
    if (found == nullptr) continue;
    ++improved;
    expect_same_function(circuit, *found, dice);
    EXPECT_LT(found->gates(), cost_of(circuit).two_input_operations);
    for (const Circuit* stage : {&found->cell, &found->row, &found->column}) {
      for (const Gate& gate : stage->gates) EXPECT_FALSE(gate.depends_on(2));
    }
  }
  EXPECT_GE(improved, 4);
}

}  // namespace
}  // namespace halocell::test
