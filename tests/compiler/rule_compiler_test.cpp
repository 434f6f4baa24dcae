// compile_circuit() verifies what it returns, so these tests are mostly about what its circuits cost.
#include "compiler/logic/rule_compiler.hpp"

#include <bit>
#include <functional>
#include <numeric>

#include "compiler/logic/candidate.hpp"
#include "compiler/logic/circuit_cost.hpp"
#include "compiler/logic/gate_search.hpp"
#include "compiler/logic/stages.hpp"
#include "rules/catalogue.hpp"
#include "tests/support/cell_array.hpp"
#include "tests/support/circuit_of.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/random_rule_strings.hpp"

namespace halocell::test {
namespace {

const std::vector<Offset> kMoore{{-1, -1}, {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}};
const std::vector<Offset> kVonNeumann{{0, -1}, {-1, 0}, {1, 0}, {0, 1}};

class FunctionRule final : public Rule {
 public:
  using Function = std::function<int(const Neighbourhood&)>;
  FunctionRule(int states, Function function) : states_(states), function_(std::move(function)) {}

  std::string name() const override { return "Function"; }
  int states() const override { return states_; }
  int dimensions() const override { return 2; }
  int reach() const override { return 1; }
  State next(const Neighbourhood& cells) const override { return static_cast<State>(function_(cells)); }
  Lowering lower() const override { return {}; }

 private:
  int states_;
  Function function_;
};

int count(const Neighbourhood& cells, std::initializer_list<int> states) {
  int sum = 0;
  for (const Offset& at : kMoore) sum += static_cast<int>(std::ranges::count(states, cells(at.x, at.y)));
  return sum;
}

FunctionRule wire_world() {
  return {4, [](const Neighbourhood& cells) {
            const int heads = count(cells, {1});
            return std::array{0, 2, 3, heads == 1 || heads == 2 ? 1 : 3}[cells(0, 0)];
          }};
}

/// Its next state is drawn for each von Neumann neighbourhood.
FunctionRule random_table(int states) {
  return {states, [states](const Neighbourhood& cells) {
            std::uint64_t key = cells(0, 0);
            for (const Offset& at : kVonNeumann) key = key * 256 + cells(at.x, at.y);
            return static_cast<int>(Dice(key).between(0, states - 1));
          }};
}

Dependence on_all_states(const std::vector<Offset>& neighbours, int states) {
  Dependence dependence{neighbours, std::vector<int>(states)};
  std::iota(dependence.class_of_state.begin(), dependence.class_of_state.end(), 0);
  return dependence;
}

RuleCost cost(std::string_view rule) { return cost_of(circuit_of(*rules::parse_rule(rule))); }

Specification specify_function(int inputs, const std::function<unsigned(unsigned)>& function) {
  std::vector<std::uint64_t> cases(std::size_t{1} << inputs);
  std::iota(cases.begin(), cases.end(), 0);
  std::vector<unsigned> values(cases.size());
  std::ranges::transform(cases, values.begin(), function);
  return specify(cases, inputs, values, 1);
}

TEST(GateSearch, FindsTheOneTripleThatMakesAGateAndNoneWithoutIt) {
  const Specification wanted =
      specify_function(9, [](unsigned x) { return (x >> 1 & 1) != 0 ? x >> 4 & 1 : ~x >> 8 & 1; });
  Effort effort;
  std::vector<int> candidates{0, 1, 2, 3, 4, 5, 6, 7, 8};
  const std::optional<Gate> gate = find_gate(wanted.inputs, candidates, wanted.outputs[0], effort);
  ASSERT_TRUE(gate);
  SignalValues values = wanted.inputs;
  values.resize(10);
  values.compute(9, *gate);
  EXPECT_TRUE(std::ranges::equal(values[9], wanted.outputs[0].ones));
  candidates.pop_back();
  EXPECT_FALSE(find_gate(wanted.inputs, candidates, wanted.outputs[0], effort));
}

TEST(GateSearch, ParityOfSevenComesDownToThreeGatesAndIsNotBuiltFromFewer) {
  const Specification parity = specify_function(7, [](unsigned x) { return std::popcount(x) % 2; });
  Effort effort;
  EXPECT_FALSE(synthesise(parity, 2, effort));
  EXPECT_EQ(resubstituted(synthesise(parity, 100, effort).value(), parity, 2'000'000, effort).gates.size(), 3);
}

TEST(AdderTrees, OneSqueezesAnyHenselRuleIntoFarFewerCasesThanAMapHas) {
  Dice dice(1);
  const std::vector<StencilCircuit> trees = general_adder_trees({1, {}, {0}}, kMoore);
  for (int i = 0; i < 10; ++i) {
    const Goal goal{tabulate(*rules::parse_rule(random_hensel(dice)), on_all_states(kMoore, 2)), 1};
    EXPECT_TRUE(
        std::ranges::any_of(trees, [&](const auto& tree) { return candidate_behind(tree, goal, 128).has_value(); }));
  }
}

TEST(RuleCompiler, LifeTakesEightGatesAndFiveWordsHoweverItIsSpelled) {
  for (const char* rule :
       {"B3/S23", "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA"}) {
    EXPECT_EQ(cost(rule).gates, 8);
    EXPECT_EQ(cost(rule).remembered_words, 5);
  }
}

TEST(RuleCompiler, DropsNeighboursThatNeverMatter) {
  const RulePointer hexagonal = rules::parse_rule("B2/S34H");
  EXPECT_EQ(compile_circuit(*hexagonal, on_all_states(kMoore, 2)).value().gates(), cost("B2/S34H").gates);
  const RuleCost still = cost("B/S012345678");
  EXPECT_EQ(still.gates + still.shifted_signals, 0);
}

TEST(RuleCompiler, ASignalThatGoesOneWayCostsHalfTheShifts) {
  const RuleCost gas = cost_of(circuit_of(*rules::parse_rule("hpp")));
  EXPECT_EQ(gas.shifted_signals, 2);
  EXPECT_EQ(gas.shift_pairs, 1);
}

TEST(RuleCompiler, NearlyTotalisticRulesCostLittleMoreThanLife) {
  EXPECT_LE(cost("B2-a/S12").gates, 16);
  EXPECT_LE(cost("B3/S2-i34q").gates, 18);
}

TEST(RuleCompiler, RandomRulesStayWithinTheirFamilysBound) {
  Dice dice(2);
  EXPECT_LE(cost(random_hensel(dice)).gates, 45);
  EXPECT_LE(cost(random_map(dice, 86)).gates, 75);
  EXPECT_LE(cost(random_map(dice, 22)).gates, 25);
  EXPECT_LE(cost(random_map(dice, 6)).gates, 8);
}

TEST(RuleCompiler, GenerationsAddsAFewGatesAPlaneAndShiftsOneSignal) {
  EXPECT_LE(cost("/2/3").gates, 8);
  for (const int states : {4, 11, 256}) {
    const RulePointer rule = rules::parse_rule(fmt::format("23/3/{}", states));
    EXPECT_LE(circuit_of(*rule).gates(), 8 + 3 * rule->planes()) << states;
    EXPECT_EQ(cost_of(circuit_of(*rule)).shifted_signals, 1) << states;
  }
}

TEST(RuleCompiler, NoticesThatWireWorldOnlyCountsHeads) {
  const RuleCost found = cost_of(compile_circuit(wire_world(), {kMoore, {1, 0, 1, 1}}).value());
  EXPECT_LE(found.gates, 10);
  EXPECT_EQ(found.shifted_signals, 1);
}

TEST(RuleCompiler, CountsOneClassAndAsksOnlyWhetherAnotherIsThere) {
  // Life with a history: odd states are alive, and state 6 is a wall that kills.
  const FunctionRule rule(7, [](const Neighbourhood& cells) {
    const int state = cells(0, 0);
    const int alive = count(cells, {6}) > 0 ? 0 : count(cells, {1, 3, 5});
    if (state % 2 == 1) return alive == 2 || alive == 3 ? state : state == 1 ? 2 : 4;
    return alive != 3 || state == 6 ? state : state == 4 ? 3 : 1;
  });
  const RuleCost found = cost_of(compile_circuit(rule, {kMoore, {0, 1, 0, 1, 0, 1, 2}}).value());
  EXPECT_LE(found.gates, 20);
  EXPECT_EQ(found.shifted_signals, 2);
}

TEST(RuleCompiler, TakesASmallTableWithNoPatternAndDeclinesLargeOnes) {
  EXPECT_LE(compile_circuit(random_table(3), on_all_states(kVonNeumann, 3)).value().gates(), 70);
  EXPECT_FALSE(compile_circuit(random_table(5), on_all_states(kVonNeumann, 5)));
  EXPECT_FALSE(compile_circuit(random_table(200), on_all_states(kVonNeumann, 200)));
  EXPECT_FALSE(compile_circuit(random_table(2), on_all_states({{2, 0}}, 2)));
}

TEST(RuleCompiler, CatchesADependenceThatLeavesSomethingOut) {
  EXPECT_THROW(compile_circuit(wire_world(), {kVonNeumann, {0, 1, 0, 0}}), Failure);
}

TEST(RuleCompiler, FindsTheSameCircuitEveryTime) {
  const auto wiring = [] {
    std::vector<std::pair<int, std::array<int, 3>>> gates;
    const StencilCircuit circuit = compile_circuit(*rules::parse_rule("B36/S125"), on_all_states(kMoore, 2)).value();
    gates.reserve(circuit.column.gates.size());
    for (const Gate& gate : circuit.column.gates) gates.emplace_back(gate.table, gate.operands);
    return gates;
  };
  EXPECT_EQ(wiring(), wiring());
}

TEST(VerifiedCircuit, OfALargeRuleMayNotTellApartStatesOfOneClass) {
  // The circuit takes state 3 for a live neighbour, which no table of the classes' first states shows.
  const auto rule_where = [](int mask) {
    return FunctionRule(8, [mask](const Neighbourhood& cells) { return (cells(1, 0) & mask) == 1 ? 1 : 0; });
  };
  const StencilCircuit odd = compile_circuit(rule_where(1), {{{1, 0}}, {0, 1, 0, 1, 0, 1, 0, 1}}).value();
  EXPECT_THROW(verified(odd, rule_where(7), {{{1, 0}}, {0, 1, 0, 0, 0, 0, 0, 0}}), Failure);
}

TEST(LongRuleCompiler, TakesEveryNumberOfStatesInEveryFormOfGenerations) {
  Dice dice(3);
  for (int states = 2; states <= 256; ++states) {
    const std::array forms{random_hensel(dice), random_map(dice, 86), random_map(dice, 22), random_map(dice, 6),
                           std::string("B3/S23")};
    const RulePointer rule = rules::parse_rule(fmt::format("{}/{}", forms[states % forms.size()], states));
    EXPECT_LE(circuit_of(*rule).gates(), 80 + 3 * rule->planes()) << rule->name();
  }
}

}  // namespace
}  // namespace halocell::test
