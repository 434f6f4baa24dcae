#include "rules/golly/rule_tree.hpp"

#include <optional>

#include "base/text.hpp"
#include "compiler/diagram/interner.hpp"

namespace halocell::rules {
namespace {

class TreeParser {
 public:
  void read(std::string_view line) {
    const RuleSetting setting(line);
    if (setting.key.empty()) return read_node(line);
    if (!depths_.empty()) throw InputError("{} comes after the first node", in_quotes(line));
    if (setting.key == "num_states") {
      tree_.states = setting.integer(2, 256);
    } else if (setting.key == "num_neighbors" || setting.key == "num_neighbours") {
      if (setting.value != "4" && setting.value != "8") {
        throw InputError("num_neighbors must be 4 or 8, not {}", in_quotes(setting.value));
      }
      tree_.cells = {{0, -1}, {-1, 0}, {1, 0}, {0, 1}, {0, 0}};
      if (setting.value == "8") tree_.cells.insert(tree_.cells.begin(), {{-1, -1}, {1, -1}, {-1, 1}, {1, 1}});
    } else if (setting.key == "num_nodes") {
      declared_nodes_ = setting.integer(1, INT32_MAX);
    } else {
      throw InputError("{} is none of num_states, num_neighbors and num_nodes", in_quotes(setting.key));
    }
  }

  RuleTree finish(const std::string& origin) {
    if (missing()) throw InputError("{}: its @TREE has no line with {}=", origin, *missing());
    if (std::ssize(depths_) != declared_nodes_) {
      throw InputError("{}: its @TREE has {}, but num_nodes is {}", origin, counted(std::ssize(depths_), "node"),
                       declared_nodes_);
    }
    if (depths_.back() != tree_.cells.size()) {
      throw InputError("{}: the last node of its @TREE is the root, and must have depth {}, not {}", origin,
                       tree_.cells.size(), depths_.back());
    }
    return std::move(tree_);
  }

 private:
  std::optional<std::string_view> missing() const {
    if (tree_.states == 0) return "num_states";
    if (tree_.cells.empty()) return "num_neighbors";
    if (declared_nodes_ == 0) return "num_nodes";
    return std::nullopt;
  }

  void read_node(std::string_view line) {
    if (missing()) throw InputError("{}= must come before {}", *missing(), in_quotes(line));
    const std::vector<std::string_view> words = words_in(line, " ");
    if (std::ssize(words) != tree_.states + 1) {
      throw InputError("a node is its depth and {} more numbers, not {}", tree_.states, in_quotes(line));
    }
    const std::uint32_t depth = parse_number<std::uint32_t>(words[0]).value_or(0);
    if (depth < 1 || depth > tree_.cells.size()) {
      throw InputError("a node's depth must be from 1 to {}, not {}", tree_.cells.size(), in_quotes(words[0]));
    }
    for (std::size_t i = 1; i < words.size(); ++i) {
      const std::uint32_t child = parse_number<std::uint32_t>(words[i]).value_or(UINT32_MAX);
      if (depth == 1 && child >= static_cast<std::uint32_t>(tree_.states)) {
        throw InputError("{} is not one of the tree's states, which are 0 to {}", in_quotes(words[i]),
                         tree_.states - 1);
      }
      if (depth > 1 && (child >= depths_.size() || depths_[child] != depth - 1)) {
        throw InputError("{} is not the number of an earlier node of depth {}", in_quotes(words[i]), depth - 1);
      }
      tree_.children.push_back(child);
    }
    depths_.push_back(depth);
  }

  RuleTree tree_;
  int declared_nodes_ = 0;
  std::vector<std::uint32_t> depths_;
};

/// Merges equal nodes, from the leaves up.
class TreeReducer {
 public:
  explicit TreeReducer(const RuleTree& tree) : tree_(tree), layers_(tree.cells.size()), merged_(tree.nodes()) {}

  LayeredDiagram reduce() {
    merge(tree_.nodes() - 1, 0);
    LayeredDiagram diagram{static_cast<std::size_t>(tree_.states), std::vector<Layer>(layers_.size())};
    for (std::size_t i = 0; i < layers_.size(); ++i) diagram.layers[i] = {tree_.cells[i], layers_[i].words()};
    return diagram;
  }

 private:
  std::uint32_t merge(std::size_t node, std::size_t layer) {
    if (merged_[node]) return *merged_[node];
    std::vector<std::uint32_t> entries(tree_.states);
    for (std::size_t state = 0; state < entries.size(); ++state) {
      const std::uint32_t child = tree_.children[node * entries.size() + state];
      entries[state] = layer + 1 == layers_.size() ? child : merge(child, layer + 1);
    }
    return merged_[node].emplace(layers_[layer].number_of(entries));
  }

  const RuleTree& tree_;
  std::vector<Interner> layers_;
  std::vector<std::optional<std::uint32_t>> merged_;
};

}  // namespace

State RuleTree::next(const Neighbourhood& around) const {
  std::size_t node = nodes() - 1;
  for (const Offset& cell : cells) node = children[node * states + around(cell.x, cell.y)];
  return static_cast<State>(node);
}

RuleTree parse_tree(const RuleSection& section) {
  TreeParser parser;
  section.for_each_line([&](std::string_view line) { parser.read(line); });
  return parser.finish(section.origin);
}

LayeredDiagram diagram_of(const RuleTree& tree) { return TreeReducer(tree).reduce(); }

}  // namespace halocell::rules
