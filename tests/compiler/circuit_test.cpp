#include "compiler/logic/circuit.hpp"

#include <bit>

#include "compiler/logic/circuit_cost.hpp"
#include "compiler/logic/truth_table.hpp"
#include "rules/strings/life_like.hpp"
#include "tests/support/cell_array.hpp"
#include "tests/support/circuit_of.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/scramble_rule.hpp"

namespace halocell::test {
namespace {

/// One case at a time, without Gate::apply. Signal i is bit i of the argument and of the result.
unsigned run_gates(const Circuit& circuit, std::uint64_t signals) {
  int next = circuit.inputs;
  for (const Gate& gate : circuit.gates) {
    std::uint64_t entry = 0;
    for (const int operand : gate.operands) entry = 2 * entry + (signals >> operand & 1);
    signals |= (std::uint64_t{gate.table} >> entry & 1) << next++;
  }
  unsigned outputs = 0;
  for (std::size_t i = 0; i < circuit.outputs.size(); ++i) outputs |= (signals >> circuit.outputs[i] & 1) << i;
  return outputs;
}

/// `cells` has a bit for each of the nine, in reading order.
unsigned run_stencil(const StencilCircuit& circuit, unsigned cells) {
  unsigned carried = 0;
  for (int y = 0; y < 3; ++y) carried |= run_gates(circuit.row, cells >> 3 * y & 7) << y * circuit.carried();
  return run_gates(circuit.column, carried);
}

void expect_right_circuit(unsigned birth, unsigned survival, rules::Neighbours neighbours) {
  const unsigned counted = neighbours == rules::Neighbours::kMoore       ? 0b111'101'111
                           : neighbours == rules::Neighbours::kHexagonal ? 0b110'101'011
                                                                         : 0b010'101'010;
  const rules::LifeLike rule(birth, survival, neighbours);
  const StencilCircuit circuit = circuit_of(rule);
  for (unsigned cells = 0; cells < 512; ++cells) {
    const unsigned counts = (cells & 0b000'010'000) != 0 ? survival : birth;
    ASSERT_EQ(run_stencil(circuit, cells), counts >> std::popcount(cells & counted) & 1) << rule.name() << ' ' << cells;
  }
}

void expect_right_circuits(rules::Neighbours neighbours, int rules, std::uint64_t seed) {
  const unsigned all = (2U << std::popcount(rules::neighbour_bits(neighbours))) - 1;
  // Constant rules and those that ignore the neighbours leave the search with nothing to read.
  for (const unsigned birth : {0U, all}) {
    for (const unsigned survival : {0U, all}) expect_right_circuit(birth, survival, neighbours);
  }
  Dice dice(seed);
  for (int i = 0; i < rules; ++i) {
    const unsigned birth = dice.bits() & all;
    expect_right_circuit(birth, dice.bits() & all, neighbours);
  }
}

TEST(Gate, ReadsItsTableAsLop3Does) {
  for (unsigned table = 0; table < 256; ++table) {
    EXPECT_EQ((Gate{static_cast<std::uint8_t>(table), {}}.apply(0xF0, 0xCC, 0xAA) & 0xFF), table);
  }
}

TEST(Gate, KnowsWhichOperandsItIgnores) {
  const auto read = [](std::uint8_t table) {
    const Gate gate{table, {}};
    return std::array{gate.depends_on(0), gate.depends_on(1), gate.depends_on(2)};
  };
  EXPECT_EQ(read(0xFF), (std::array{false, false, false}));
  EXPECT_EQ(read(0xF0), (std::array{true, false, false}));
  EXPECT_EQ(read(0xCC ^ 0xAA), (std::array{false, true, true}));
  EXPECT_EQ(read(0x80), (std::array{true, true, true}));
}

TEST(Circuit, PruningDropsUnreadGatesOfBothStagesAndKeepsTheFunction) {
  StencilCircuit circuit{{3, {}, {}}, {6, {}, {}}};
  circuit.row.outputs = {circuit.row.add(0xE8, 0, 1, 2), circuit.row.add(0x96, 0, 1, 2)};
  const int ignored = circuit.column.add(0x80, 0, 2, 4);
  circuit.column.outputs = {circuit.column.add(0xCC & ~0xAA, ignored, 1, 5)};
  const StencilCircuit lean = pruned(circuit);
  EXPECT_EQ(lean.gates(), 2);
  for (unsigned cells = 0; cells < 512; ++cells) ASSERT_EQ(run_stencil(lean, cells), run_stencil(circuit, cells));
}

TEST(Circuit, ASignalOfTheCellIsCountedAndShiftedOnceAndGoesIfUnread) {
  using enum StencilCircuit::Column;
  using enum StencilCircuit::Row;
  StencilCircuit circuit{{12, {}, {}}, {6, {}, {}}, {2, {}, {}}};
  circuit.cell.outputs = {circuit.cell.add(0xFC, 0, 1, 1), circuit.cell.add(0xC0, 0, 1, 1)};
  const auto tap = StencilCircuit::row_input;
  circuit.row.outputs = {circuit.row.add(0xFE, tap(kWest, 3), tap(kCentre, 3), tap(kEast, 3)), tap(kCentre, 0)};
  circuit.column.outputs = {circuit.column_input(kAbove, 0), circuit.column_input(kMiddle, 1)};
  const StencilCircuit lean = pruned(circuit);
  const RuleCost cost = cost_of(lean);
  EXPECT_EQ(lean.cell_signals(), 3);
  EXPECT_EQ(cost.gates, 2);
  EXPECT_EQ(cost.shifted_signals, 1);
  EXPECT_EQ(cost.shift_pairs, 1);
  EXPECT_EQ(cost.remembered_words, 3);
  std::vector<std::uint64_t> cells(18);
  cells[2] = 0b0110;  // The north-east cell's planes, and then the centre's first.
  cells[11] = 0b0011;
  cells[4] = 0b1000;
  EXPECT_EQ(lean.evaluate(cells), (std::vector<std::uint64_t>{0b0010, 0b1000}));
}

TEST(CountingCircuit, MatchesRandomMooreRules) { expect_right_circuits(rules::Neighbours::kMoore, 10, 1); }
TEST(CountingCircuit, MatchesRandomHexagonalRules) { expect_right_circuits(rules::Neighbours::kHexagonal, 10, 2); }
TEST(CountingCircuit, MatchesRandomVonNeumannRules) { expect_right_circuits(rules::Neighbours::kVonNeumann, 30, 3); }

TEST(LongCountingCircuit, MatchesHundredsOfRandomRules) {
  expect_right_circuits(rules::Neighbours::kMoore, 500, 4);
  expect_right_circuits(rules::Neighbours::kHexagonal, 500, 5);
}

TEST(LongCountingCircuit, MatchesEveryVonNeumannRule) {
  for (unsigned lists = 0; lists < 1024; ++lists)
    expect_right_circuit(lists % 32, lists / 32, rules::Neighbours::kVonNeumann);
}

TEST(VerifiedCircuit, AcceptsARightCircuitOfTwoPlanes) {
  EXPECT_EQ(verified(circuit_of(ScrambleRule()), ScrambleRule(), {}).planes(), 2);
}

TEST(VerifiedCircuit, RejectsACircuitThatIsWrongOnlyInTheLastNeighbourhood) {
  struct Flawed final : ScrambleRule {
    State next(const Neighbourhood& cells) const override {
      int sum = 0;
      for (int i = 0; i < 9; ++i) sum += cells(i % 3 - 1, i / 3 - 1);
      return static_cast<State>(ScrambleRule::next(cells) ^ (sum == 9 * 3 ? 2 : 0));
    }
  };
  EXPECT_THAT([] { verified(circuit_of(Flawed()), Flawed(), {}); },
              ::testing::ThrowsMessage<Failure>(::testing::HasSubstr("Scramble does not match its truth table")));
}

}  // namespace
}  // namespace halocell::test
