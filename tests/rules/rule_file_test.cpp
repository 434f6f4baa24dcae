#include "rules/golly/rule_file.hpp"

#include <fmt/ranges.h>

#include <numeric>
#include <regex>
#include <set>

#include "compiler/diagram/diagram_check.hpp"
#include "compiler/ir/lowering.hpp"
#include "rules/catalogue.hpp"
#include "tests/support/cell_array.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/random_table.hpp"

namespace halocell::test {
namespace {

using ::testing::ElementsAre;

std::shared_ptr<const rules::FileRule> read(const std::string& text) {
  return rules::make_file_rule(rules::part_rule_text(text, "my.rule"), "my", {});
}

std::string table(int states, const std::string& neighbourhood, const std::string& symmetries) {
  return fmt::format("@TABLE\nn_states:{}\nneighborhood:{}\nsymmetries:{}\n", states, neighbourhood, symmetries);
}

/// Variables a to i, each of all the states.
std::string wildcards(int states) {
  std::vector<int> all(states);
  std::iota(all.begin(), all.end(), 0);
  std::string text;
  for (char name = 'a'; name <= 'i'; ++name) text += fmt::format("var {}={{{}}}\n", name, fmt::join(all, ","));
  return text;
}

/// `cells` are in reading order.
int next(const Rule& rule, const std::array<State, 9>& cells) { return rule.next(Surroundings{cells}.view()); }

Surroundings random_cells(int states, Dice& dice) {
  Surroundings around;
  for (State& state : around.states) state = static_cast<State>(dice.between(0, states - 1));
  return around;
}

void expect_same_rule(const Rule& rule, const Rule& other) {
  ASSERT_EQ(rule.states(), other.states());
  Dice dice(1);
  for (int i = 0; i < 3000; ++i) {
    const Surroundings around = random_cells(rule.states(), dice);
    ASSERT_EQ(rule.next(around.view()), other.next(around.view())) << fmt::format("{}", fmt::join(around.states, ","));
  }
}

/// No two of its nodes are equal, and each can be reached.
void expect_reduced(const DecisionDiagram& diagram) {
  std::set<std::uint32_t> layer{0};
  std::size_t nodes = 0;
  for (std::size_t depth = 0; depth < diagram.cells.size(); ++depth) {
    std::set<std::vector<std::uint32_t>> different;
    std::set<std::uint32_t> below;
    for (const std::uint32_t node : layer) {
      const auto first = diagram.entries.begin() + node;
      different.emplace(first, first + diagram.states);
      below.insert(first, first + diagram.states);
    }
    EXPECT_EQ(different.size(), layer.size());
    nodes += layer.size();
    layer = below;
  }
  EXPECT_EQ(nodes * diagram.states, diagram.entries.size());
}

void expect_refused(const std::string& text, const std::string& words) {
  EXPECT_THAT([&] { read(text); }, is_refused_with(words)) << text.substr(0, 300);
}

TEST(RuleTable, TheFirstMatchWinsAndWithNoneTheCellStays) {
  const auto rule = read(table(4, "vonNeumann", "none") + "var a={0,1}\n1,2,0,0,0,3\n1,2,a,0,0,0\n");
  EXPECT_EQ(next(*rule, {0, 2, 0, 0, 1, 0, 0, 0, 0}), 3);
  EXPECT_EQ(next(*rule, {0, 2, 0, 0, 1, 1, 0, 0, 0}), 0);
  EXPECT_EQ(next(*rule, {0, 2, 0, 1, 1, 0, 0, 0, 0}), 1);
}

TEST(RuleTable, AVariableThatIsRepeatedHasOneValue) {
  const auto rule = read(table(4, "oneDimensional", "none") + "var a={1,2}\nvar b={a,3}\n0,a,a,3\n0,b,a,b\n");
  EXPECT_EQ(next(*rule, {0, 0, 0, 2, 0, 2, 0, 0, 0}), 3);
  EXPECT_EQ(next(*rule, {0, 0, 0, 1, 0, 2, 0, 0, 0}), 1);
  EXPECT_EQ(next(*rule, {0, 0, 0, 1, 0, 3, 0, 0, 0}), 0);
}

TEST(RuleTable, WhereTwoBindingsMatchTheValueListedFirstWins) {
  for (const auto& [values, winner] : {std::pair{"1,2", 1}, {"2,1", 2}}) {
    const auto rule = read(table(3, "oneDimensional", "reflect") + "var a={" + values + "}\nvar b=a\n0,a,b,a\n");
    EXPECT_EQ(next(*rule, {0, 0, 0, 1, 0, 2, 0, 0, 0}), winner);
  }
}

TEST(RuleTable, AVariableMayBeDeclaredAgainAndOneOfOneStateMayBeTheOutput) {
  const auto rule = read(table(4, "oneDimensional", "none") + "var a={1}\n0,1,0,a\nvar a={3}\n0,0,1,a\n");
  EXPECT_EQ(next(*rule, {0, 0, 0, 1, 0, 0, 0, 0, 0}), 1);
  EXPECT_EQ(next(*rule, {0, 0, 0, 0, 0, 1, 0, 0, 0}), 3);
}

TEST(RuleTable, RandomTablesMeanWhatTheirTextSaysAndSoDoTheirDiagrams) {
  for (std::uint64_t seed = 0; seed < 2 * RandomTable::kKinds; ++seed) {
    const RandomTable random(seed);
    SCOPED_TRACE(random.text());
    const auto rule = read(random.text());
    const DecisionDiagram diagram = flattened(rule->diagram());
    expect_reduced(diagram);
    Dice dice(seed);
    for (int i = 0; i < 30; ++i) {
      const Surroundings around = random_cells(random.states(), dice);
      const int expected = random.next(around.states);
      ASSERT_EQ(rule->next(around.view()), expected);
      ASSERT_EQ(look_up(diagram, around.view()), expected);
    }
  }
}

TEST(RuleTable, FilesAsPeopleSaveThemGiveTheSameRule) {
  const std::string clean =
      "@RULE my\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,0,0,0,2\nvar a={1,2}\n"
      "a,a,0,2,0,0\n@COLORS\n1 10 20 30\n";
  const std::vector<std::pair<std::string, std::string>> changes{
      {"^@RULE my\n", "\xEF\xBB\xBF"},
      {"\n", "\r\n"},
      {"\n", "\r"},
      {"\n", "\n\n \t"},
      {"\n", "  # caf\xE9 @TREE\n"},
      {"\n$", ""},
      {"([,:=])", " $1\t"},
      {",", ",\xC2\xA0"},
      {",", " "},
      {"@TABLE", "Prose, with\n@TABLE in it.\n@Table"},
      {"@COLORS", "@NAMES\n0 dead\n@TREE\nnot read\n@colours"},
      {"30\n", "30 blue\n@COLORS\n1 0 0 0\n@TABLE\n@ICONS\nXPM\n"},
      {"n_states:", "N_States = "},
      {"neighborhood:vonNeumann\nsymmetries:rotate4", "Symmetries:Rotate4\nneighbourhood:VONNEUMANN"},
      {"var", "n_states:3\nVAR"},
      {"0,1,0,0,0,2", "010002"},
      {"0,1,0,0,0,2", "010002 a birth"},
      {"2,0,0\n", "2,0,0,\n"}};
  const auto expected = read(clean);
  for (const auto& [pattern, replacement] : changes) {
    const std::string text = std::regex_replace(clean, std::regex(pattern), replacement);
    SCOPED_TRACE(text);
    ASSERT_NE(text, clean);
    expect_same_rule(*read(text), *expected);
    EXPECT_EQ(read(text)->colours(), expected->colours());
  }
}

TEST(RuleTable, MistakesAreRefusedWithTheirLine) {
  const std::string head = table(3, "vonNeumann", "none");
  expect_refused(head + "0,1,0,0,3,1\n", "my.rule:5: state 3 is beyond the table's, which are 0 to 2");
  expect_refused(head + "010031\n", "my.rule:5: state 3 is beyond");
  expect_refused(head + "\r\n0,1,0,0,1\n", "my.rule:6: a transition of a vonNeumann table has 6 entries");
  expect_refused(head + "0,1,0,0,0,0,0,0,0,1\n", "has 10");
  expect_refused(head + "0100000001\n", "has 10");
  expect_refused(head + "var a={0,1}\n0,A,0,0,0,1\n", "'A' is neither a state nor a variable");
  expect_refused(head + "var a={0,1}\n0,1,0,0,0,a\n", "the output 'a' has no one value");
  expect_refused(head + "var a={}\n", "a variable needs a name and states");
  expect_refused(head + "symmetries:permute\n", "symmetries was 'none' before");
  expect_refused(table(257, "Moore", "none"), "n_states must be a whole number from 2 to 256, not '257'");
  expect_refused(table(2, "Margolus", "none"), "one of Moore, vonNeumann, hexagonal, oneDimensional, not 'Margolus'");
  expect_refused(table(2, "vonNeumann", "rotate8"), "the symmetries of a vonNeumann table must be one of none,");
  expect_refused("@TABLE\nn_states:2\nneighborhood:Moore\n0000000001\n", "symmetries: must come before");
  expect_refused("@TABLE\n", "has no line with n_states:");
  expect_refused("@RULE my\nn_states:2\n", "my.rule has no @TABLE or @TREE section");
  expect_refused(std::string("\xFF\xFE@\0R\0", 6), "UTF-16");
}

TEST(RuleTable, OneThatExpandsPastTheLimitIsRefusedUnexpanded) {
  expect_refused(table(256, "Moore", "none") + wildcards(256) + "a,a,b,b,c,c,d,d,e,e\n",
                 "past the limit of 500000 transitions. This line stands for 1099511627776");
}

TEST(RuleTable, OneWhoseDiagramIsPastTheLimitIsRefusedAndKeepsItsMeaning) {
  // It must remember each cell until it has seen the opposite one.
  const auto rule = read(table(256, "Moore", "rotate8") + wildcards(256) + "0,a,b,c,d,a,e,f,g,1\n");
  EXPECT_THAT([&] { rule->lowering(); }, is_refused_with("rule my: its table is too intricate"));
  EXPECT_EQ(next(*rule, {200, 1, 2, 3, 0, 4, 5, 6, 200}), 1);
}

TEST(RuleTable, WildcardsOfManyStatesCostNothing) {
  const auto rule = read(table(256, "Moore", "permute") + wildcards(256) + "a,255,255,b,c,d,e,f,g,7\n");
  const LayeredDiagram diagram = rule->diagram();
  EXPECT_LT(diagram.entries(), 25U * 256);
  std::vector<int> classes(256);
  classes[255] = 1;
  EXPECT_EQ(classes_as_neighbours(diagram), classes);
}

TEST(RuleDiagram, LeavesOutTheCellsThatNeverMatterButKeepsOne) {
  const std::string head = table(5, "Moore", "none") + wildcards(5);
  EXPECT_THAT(flattened(read(head + "a,b,c,d,e,f,g,h,i,c\n")->diagram()).cells, ElementsAre(Offset{1, -1}));
  const DecisionDiagram constant = flattened(read(head + "a,b,c,d,e,f,g,h,i,3\n")->diagram());
  EXPECT_EQ(constant.cells.size(), 1U);
  EXPECT_THAT(constant.entries, ElementsAre(3, 3, 3, 3, 3));
}

TEST(RuleDiagram, PutsCellsThatBelongTogetherNextToEachOther) {
  // In the table's order it would remember four cells at once, in 6^4 nodes.
  const auto rule = read(table(6, "Moore", "rotate8") + wildcards(6) + "0,a,b,c,d,a,e,f,g,1\n");
  EXPECT_LT(rule->diagram().entries(), 60U * 6);
}

TEST(RuleDiagram, AWrongEntryIsCaught) {
  const auto rule = read(table(3, "oneDimensional", "none") + "0121\n");
  DecisionDiagram diagram = flattened(rule->diagram());
  diagram.entries.back() = (diagram.entries.back() + 1) % 3;
  EXPECT_THROW(check_diagram(diagram, *rule, diagram.cells, 27, nullptr), Failure);
}

/// A tree with nodes that are repeated and nodes that are never reached.
struct RandomTree {
  explicit RandomTree(Dice& dice) : states(static_cast<int>(dice.between(2, 7))), neighbours(dice.coin() ? 4 : 8) {
    Index first = 0;
    Index last = states - 1;
    for (int depth = 1; depth <= neighbours + 1; ++depth) {
      const Index start = std::ssize(nodes);
      for (Index count = depth > neighbours ? 1 : dice.between(1, 5); count > 0; --count) {
        std::vector<Index>& node = nodes.emplace_back(states);
        for (Index& child : node) child = dice.between(first, last);
        lines += fmt::format("{} {}\n", depth, fmt::join(node, " "));
      }
      first = start;
      last = std::ssize(nodes) - 1;
    }
  }

  std::string text() const {
    return fmt::format("@TREE\nnum_states={}\nnum_neighbors={}\nnum_nodes={}\n{}", states, neighbours, nodes.size(),
                       lines);
  }

  Index next(const std::array<State, 9>& cells) const {
    constexpr std::array kPlaces{0, 2, 6, 8, 1, 3, 5, 7, 4};
    Index node = std::ssize(nodes) - 1;
    for (int i = 8 - neighbours; i < 9; ++i) node = nodes[node][cells[kPlaces[i]]];
    return node;
  }

  int states;
  int neighbours;
  std::vector<std::vector<Index>> nodes;
  std::string lines;
};

TEST(RuleTree, RandomTreesMeanWhatTheirTextSaysAndSoDoTheirDiagrams) {
  Dice dice(7);
  for (int round = 0; round < 30; ++round) {
    const RandomTree random(dice);
    SCOPED_TRACE(random.text());
    const auto rule = read(dice.coin() ? random.text() : std::regex_replace(random.text(), std::regex("[ =]"), " $& "));
    const DecisionDiagram diagram = flattened(rule->diagram());
    expect_reduced(diagram);
    for (int i = 0; i < 200; ++i) {
      const Surroundings around = random_cells(random.states, dice);
      ASSERT_EQ(rule->next(around.view()), random.next(around.states));
      ASSERT_EQ(look_up(diagram, around.view()), random.next(around.states));
    }
  }
}

TEST(RuleTree, MistakesAreRefusedWithTheirLine) {
  const std::string head = "@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=2\n";
  expect_refused(head + "1 0 2\n", "my.rule:5: '2' is not one of the tree's states");
  expect_refused(head + "1 0 1 1\n", "a node is its depth and 2 more numbers");
  expect_refused(head + "6 0 1\n", "depth must be from 1 to 5");
  expect_refused(head + "1 0 1\n2 0 1\n", "my.rule:6: '1' is not the number of an earlier node of depth 1");
  expect_refused(head + "1 0 1\n3 0 0\n", "an earlier node of depth 2");
  expect_refused(head + "1 0 1\n", "has 1 node, but num_nodes is 2");
  expect_refused(head + "1 0 1\n2 0 0\n", "must have depth 5, not 2");
  expect_refused(head + "1 0 1\nnum_states=3\n", "comes after the first node");
  expect_refused("@TREE\nnum_states=2\nnum_neighbors=6\n", "must be 4 or 8");
  expect_refused("@TREE\n1 0 1\n", "num_states= must come before");
}

TEST(RuleColours, LinesAndGradientsChangeTheDefaultsInTheirOrder) {
  const std::string head = table(4, "Moore", "none");
  EXPECT_THAT(read(head)->colours(), ElementsAre());
  EXPECT_THAT(read(head + "@COLORS\n0 1 2 3 grey\n9 1 1 1\nno colour\n1 300 0 0\n")->colours(),
              ElementsAre(Colour{1, 2, 3}, Colour{255, 0, 0}, Colour{255, 127, 0}, Colour{255, 255, 0}));
  EXPECT_THAT(read(head + "@COLORS\n1 5 5 5\n0 0 200  100 0 0 blue to red\n3 7,8,9\n")->colours(),
              ElementsAre(Colour{0, 0, 0}, Colour{0, 0, 200}, Colour{50, 0, 100}, Colour{7, 8, 9}));
}

TEST(RuleSource, BringsTheRuleBackAndIgnoresWhatHasNoEffect) {
  const std::string text = RandomTable(3).text() + "@COLORS\n1 2 3 4 caf\xE9\n";
  const auto rule = read(text);
  const RulePointer restored = rules::restore_rule("my", rule->source(), {});
  expect_same_rule(*restored, *rule);
  EXPECT_EQ(restored->colours(), rule->colours());
  EXPECT_EQ(restored->identity(), rule->identity());
  EXPECT_EQ(read(std::regex_replace(text, std::regex("\n"), " # so\r\n") + "@ICONS\n")->identity(), rule->identity());
  EXPECT_NE(read(RandomTable(4).text())->identity(), rule->identity());
}

TEST(RuleLowering, ATableThatOnlyCountsBecomesACircuitAndALargeOneStaysADiagram) {
  const RulePointer wire = rules::parse_rule("WireWorld");
  ASSERT_TRUE(std::holds_alternative<StencilCircuit>(wire->lowering().form));
  EXPECT_LE(std::get<StencilCircuit>(wire->lowering().form).gates(), 16);
  const auto large = read(table(40, "Moore", "none") + wildcards(40) + "a,b,c,b,d,e,f,g,h,c\n");
  EXPECT_TRUE(std::holds_alternative<DecisionDiagram>(large->lowering().form));
}

TEST(WireWorld, WireFiresBesideOneOrTwoHeads) {
  const RulePointer rule = rules::parse_rule("wireworld");
  Dice dice(2);
  for (int i = 0; i < 3000; ++i) {
    const Surroundings around = random_cells(4, dice);
    const auto heads = std::ranges::count(around.states, 1);
    const std::array expected{0, 2, 3, heads == 1 || heads == 2 ? 1 : 3};
    ASSERT_EQ(rule->next(around.view()), expected[around.states[4]]);
  }
  EXPECT_EQ(rule->identity(), "WireWorld");
}

}  // namespace
}  // namespace halocell::test
