// Formulas over a run's samples and over their means. Equal parts of any two share a node.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace halocell::simulation {

class FormulaGraph {
 public:
  using Id = std::size_t;
  /// What a value depends on. A constant can stand beside either of the others.
  enum Level { kConstant, kSample, kMeans };

  struct Function {
    std::string_view name;
    std::size_t arguments;
    double (*apply)(double, double);
  };

  struct Node {
    enum Kind { kNumber, kInput, kMean, kCall };

    Kind kind = kNumber;
    Level level = kConstant;
    /// Equal for equal formulas, whatever their parts are called and in whatever run.
    std::string key = {};
    double number = 0;
    /// An input's place among the caller's, or the power that a mean is of.
    std::size_t index = 0;
    /// A mean has one.
    std::vector<Id> operands = {};
    const Function* function = nullptr;
    /// For messages: an input that makes its level kSample.
    std::string varying = {};
  };

  /// The operators, by their signs, and the functions.
  static std::span<const Function> functions();

  /// Each gives the node that is there already, if one is. The last two throw InputError for levels that do not mix.
  Id number(double value);
  Id input(const std::string& name, std::size_t index, Level level);
  Id mean(Id operand);
  Id call(std::string_view function, const std::vector<Id>& operands);

  const Node& operator[](Id id) const { return nodes_[id]; }
  std::size_t size() const { return nodes_.size(); }

  /// The nodes that these are worked out from, operands first. It does not look inside a mean.
  std::vector<Id> needed(std::span<const Id> roots) const;
  /// Sets values[id] for each of `order`, which is from needed(). `leaf` gives the inputs and the means.
  void evaluate(std::span<const Id> order, const std::function<double(const Node&)>& leaf,
                std::vector<double>& values) const;

 private:
  Id add(std::string_view spelling, Node node);

  std::vector<Node> nodes_;
  std::map<std::string, Id> by_key_;
};

/// `named` gives what a name stands for. Throws InputError, with the place in the text.
FormulaGraph::Id parse_formula(std::string_view text, const std::function<FormulaGraph::Id(const std::string&)>& named,
                               FormulaGraph& graph);

/// The letters, digits and _ that the text starts with, unless it starts with a digit.
std::string_view leading_name(std::string_view text);

}  // namespace halocell::simulation
