#include "compiler/logic/two_row_column.hpp"

#include <gtest/gtest.h>

#include "rules/catalogue.hpp"
#include "tests/support/circuit_of.hpp"
#include "tests/support/random_rule_strings.hpp"

namespace halocell::test {
namespace {

using Words = std::vector<std::uint64_t>;

/// What a row of random cells carries. They include states that the rule lacks.
Words carried_by_a_row(const StencilCircuit& circuit, Dice& dice) {
  Words taps(circuit.row.inputs);
  for (const auto column : {StencilCircuit::kWest, StencilCircuit::kCentre, StencilCircuit::kEast}) {
    Words signals(circuit.planes());
    for (std::uint64_t& plane : signals) plane = dice.bits();
    std::ranges::copy(circuit.cell.evaluate(signals), std::back_inserter(signals));
    for (int s = 0; s < circuit.cell_signals(); ++s) taps[StencilCircuit::row_input(column, s)] = signals[s];
  }
  return circuit.row.evaluate(taps);
}

void expect_both_rows(const StencilCircuit& circuit, const Circuit& two_rows, Dice& dice) {
  for (int round = 0; round < 1000; ++round) {
    Words rows;
    for (int row = 0; row < 4; ++row) std::ranges::copy(carried_by_a_row(circuit, dice), std::back_inserter(rows));
    Words wanted = circuit.column.evaluate({rows.begin(), rows.end() - circuit.carried()});
    std::ranges::copy(circuit.column.evaluate({rows.begin() + circuit.carried(), rows.end()}),
                      std::back_inserter(wanted));
    ASSERT_EQ(two_rows.evaluate(rows), wanted);
  }
}

TEST(TwoRowColumn, GivesWhatTwoColumnsDoInFewerGates) {
  Dice dice(7);
  int improved = 0;
  for (const std::string name : {"B3/S23", "B2/S", "B3/S12345", "B34/S34", "B1357/S1357", "B2/S34H", "B12/S34V",
                                 "B2-a/S12", "23/3/3", "/2/3", "WireWorld", "hpp"}) {
    SCOPED_TRACE(name);
    const StencilCircuit circuit = rules::find_rule(name, {})->lowering().circuit();
    const Circuit* found = two_row_column(circuit);
    if (found == nullptr) continue;
    ++improved;
    EXPECT_LT(found->gates.size(), 2 * circuit.column.gates.size());
    expect_both_rows(circuit, *found, dice);
  }
  EXPECT_GE(improved, 8);
}

TEST(TwoRowColumn, TakesElevenGatesForLife) {
  const Circuit* found = two_row_column(circuit_of(*rules::parse_rule("B3/S23")));
  ASSERT_NE(found, nullptr);
  EXPECT_LE(found->gates.size(), 11);
}

}  // namespace
}  // namespace halocell::test
