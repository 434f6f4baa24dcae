#include "rules/golly/rule_file.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "compiler/diagram/diagram_check.hpp"
#include "compiler/ir/lowering.hpp"
#include "compiler/logic/rule_compiler.hpp"
#include "rules/golly/colours.hpp"
#include "rules/golly/rule_tree.hpp"
#include "rules/golly/table_matcher.hpp"
#include "rules/golly/transition_table.hpp"

namespace halocell::rules {
namespace {

constexpr std::size_t kCheckedCases = 1 << 16;

class TableRule final : public FileRule {
 public:
  TableRule(Facts facts, TransitionTable table) : FileRule(std::move(facts)), matcher_(std::move(table)) {}

  State next(const Neighbourhood& cells) const override { return matcher_.next(cells); }

 private:
  LayeredDiagram first_diagram() const override { return diagram_of(matcher_.table()); }

  void check(const DecisionDiagram& diagram) const override {
    // The time of one case grows with the table, so a very long one gets fewer.
    constexpr std::size_t kMaxComparisons = std::size_t{1} << 31;
    const TransitionTable& table = matcher_.table();
    const std::size_t length = (table.transitions.size() + 1) * (table.permute ? 64 : table.arrangements.size());
    check_diagram(diagram, *this, table.cells, std::min(kCheckedCases, kMaxComparisons / length),
                  [&](std::mt19937& random) { return instance_of_a_transition(random); });
  }

  /// Cells drawn at random would match next to none.
  Surroundings instance_of_a_transition(std::mt19937& random) const {
    const TransitionTable& table = matcher_.table();
    Surroundings around;
    if (table.transitions.empty()) return around;
    const TableTransition& transition = table.transitions[random() % table.transitions.size()];
    Arrangement arrangement = table.arrangements[random() % table.arrangements.size()];
    if (table.permute) std::shuffle(&arrangement[1], &arrangement[table.cells.size() - 1] + 1, random);
    for (std::size_t i = 0; i < table.cells.size(); ++i) {
      const std::uint32_t set = transition.inputs[arrangement[i]];
      std::size_t state = set < static_cast<std::uint32_t>(table.states) ? set : random() % table.states;
      while (!table.sets[set][state]) state = (state + 1) % table.states;
      around[table.cells[i]] = static_cast<State>(state);
    }
    return around;
  }

  TableMatcher matcher_;
};

class TreeRule final : public FileRule {
 public:
  TreeRule(Facts facts, RuleTree tree) : FileRule(std::move(facts)), tree_(std::move(tree)) {}

  State next(const Neighbourhood& cells) const override { return tree_.next(cells); }

 private:
  LayeredDiagram first_diagram() const override { return diagram_of(tree_); }

  void check(const DecisionDiagram& diagram) const override {
    check_diagram(diagram, *this, tree_.cells, kCheckedCases, [&](std::mt19937& random) { return path(random); });
  }

  /// It turns away from state 0's branch more often than chance would, since most states of most nodes share that.
  Surroundings path(std::mt19937& random) const {
    Surroundings around;
    std::size_t node = tree_.nodes() - 1;
    for (const Offset& cell : tree_.cells) {
      const std::uint32_t* children = &tree_.children[node * tree_.states];
      std::size_t state = random() % tree_.states;
      for (int tries = 0; tries < 2 && children[state] == children[0]; ++tries) state = random() % tree_.states;
      around[cell] = static_cast<State>(state);
      node = children[state];
    }
    return around;
  }

  RuleTree tree_;
};

}  // namespace

LayeredDiagram FileRule::diagram() const {
  LayeredDiagram diagram;
  try {
    diagram = sifted(without_idle_cells(first_diagram()));
  } catch (const InputError& error) {
    throw InputError("rule {}: {}. Only --backend reference can run it", name(), error.what());
  }
  check(flattened(diagram));
  return diagram;
}

Lowering FileRule::lower() const {
  const LayeredDiagram layered = diagram();
  Dependence dependence{{}, classes_as_neighbours(layered)};
  for (const Layer& layer : layered.layers) {
    if (layer.cell != Offset{}) dependence.neighbours.push_back(layer.cell);
  }
  if (std::optional<StencilCircuit> circuit = compile_circuit(*this, dependence)) return {std::move(*circuit)};
  return {flattened(layered)};
}

bool is_plain_rule_name(std::string_view name) {
  constexpr std::size_t kLongestName = 250;  // With ".rule", the most that file systems take.
  const auto plain = [](unsigned char c) {
    return c > ' ' && c != 0x7F && c != '/' && c != '\\' && c != ':' && c != '#';
  };
  return !name.empty() && name.size() <= kLongestName && std::ranges::all_of(name, plain);
}

std::shared_ptr<const FileRule> make_tree_rule(FileRule::Facts facts, RuleTree tree) {
  return std::make_shared<TreeRule>(std::move(facts), std::move(tree));
}

std::shared_ptr<const FileRule> make_file_rule(const RuleText& text, const std::string& name,
                                               const RuleOrigin& origin) {
  if (!is_plain_rule_name(name)) {
    throw InputError("{}: {} cannot be a rule's name, which has no spaces, colons or slashes", text.body.origin,
                     in_quotes(name));
  }
  if (text.form == RuleText::Form::kNone) throw InputError("{} has no @TABLE or @TREE section", text.body.origin);
  const auto facts = [&](int states) {
    return FileRule::Facts{name, states, origin.built_in ? "" : text.essence(), parse_colours(text.colours, states),
                           origin.file};
  };
  if (text.form == RuleText::Form::kTree) {
    RuleTree tree = parse_tree(text.body);
    const int states = tree.states;
    return make_tree_rule(facts(states), std::move(tree));
  }
  TransitionTable table = parse_table(text.body);
  const int states = table.states;
  return std::make_shared<TableRule>(facts(states), std::move(table));
}

}  // namespace halocell::rules
