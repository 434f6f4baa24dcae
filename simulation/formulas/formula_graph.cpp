#include "simulation/formulas/formula_graph.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "compiler/ir/observable.hpp"

namespace halocell::simulation {
namespace {

/// A NaN must not pass for a sample in which something did not happen.
double truth(bool holds, double a, double b) { return std::isunordered(a, b) ? NAN : holds ? 1 : 0; }

}  // namespace

std::span<const FormulaGraph::Function> FormulaGraph::functions() {
  static constexpr auto kFunctions = std::to_array<Function>({
      {"+", 2, [](double a, double b) { return a + b; }},
      {"-", 2, [](double a, double b) { return a - b; }},
      {"*", 2, [](double a, double b) { return a * b; }},
      {"/", 2, [](double a, double b) { return a / b; }},
      {"^", 2, [](double a, double b) { return b == 2 ? a * a : std::pow(a, b); }},
      {"<", 2, [](double a, double b) { return truth(a < b, a, b); }},
      {"<=", 2, [](double a, double b) { return truth(a <= b, a, b); }},
      {"==", 2, [](double a, double b) { return truth(a == b, a, b); }},
      {">=", 2, [](double a, double b) { return truth(a >= b, a, b); }},
      {">", 2, [](double a, double b) { return truth(a > b, a, b); }},
      {"abs", 1, [](double a, double) { return std::abs(a); }},
      {"sqrt", 1, [](double a, double) { return std::sqrt(a); }},
      {"exp", 1, [](double a, double) { return std::exp(a); }},
      {"log", 1, [](double a, double) { return std::log(a); }},
      {"log10", 1, [](double a, double) { return std::log10(a); }},
      {"sin", 1, [](double a, double) { return std::sin(a); }},
      {"cos", 1, [](double a, double) { return std::cos(a); }},
      {"tanh", 1, [](double a, double) { return std::tanh(a); }},
      {"atan2", 2, [](double a, double b) { return std::atan2(a, b); }},
      {"min", 2, [](double a, double b) { return a < b || std::isnan(a) ? a : b; }},
      {"max", 2, [](double a, double b) { return a > b || std::isnan(a) ? a : b; }},
  });
  return kFunctions;
}

FormulaGraph::Id FormulaGraph::add(std::string_view spelling, Node node) {
  std::string text = fmt::format("{} {}", static_cast<int>(node.kind), spelling);
  for (const Id operand : node.operands) text += " " + nodes_[operand].key;
  node.key = digest(text);
  const auto [place, is_new] = by_key_.emplace(node.key, nodes_.size());
  if (is_new) nodes_.push_back(std::move(node));
  return place->second;
}

FormulaGraph::Id FormulaGraph::number(double value) { return add(fmt::format("{}", value), {.number = value}); }

FormulaGraph::Id FormulaGraph::input(const std::string& name, std::size_t index, Level level) {
  return add(name, {.kind = Node::kInput, .level = level, .index = index, .varying = level == kSample ? name : ""});
}

FormulaGraph::Id FormulaGraph::mean(Id operand) {
  const Node& of = nodes_[operand];
  if (of.level == kMeans) throw InputError("a mean cannot be taken of a mean: for a variance, write var(x)");
  // The low powers of a series are summed with it.
  const double exponent = of.function != nullptr && of.function->name == "^" ? nodes_[of.operands[1]].number : 0;
  const bool is_moment = exponent >= 1 && exponent <= kPowers && exponent == std::floor(exponent);
  const std::size_t power = is_moment ? static_cast<std::size_t>(exponent) : 1;
  return add(
      std::to_string(power),
      {.kind = Node::kMean, .level = kMeans, .index = power, .operands = {is_moment ? of.operands[0] : operand}});
}

FormulaGraph::Id FormulaGraph::call(std::string_view function, const std::vector<Id>& operands) {
  Node node{.kind = Node::kCall,
            .operands = operands,
            .function = &*std::ranges::find(functions(), function, &Function::name)};
  for (const Id operand : operands) {
    node.level = std::max(node.level, nodes_[operand].level);
    if (node.varying.empty()) node.varying = nodes_[operand].varying;
  }
  if (node.level == kMeans && !node.varying.empty()) {
    throw InputError("{0} changes from sample to sample, so beside a mean it must stand inside one, like mean({0})",
                     node.varying);
  }
  return add(function, std::move(node));
}

std::vector<FormulaGraph::Id> FormulaGraph::needed(std::span<const Id> roots) const {
  std::vector<bool> is_needed(nodes_.size());
  for (const Id root : roots) is_needed[root] = true;
  std::vector<Id> order;
  for (Id id = nodes_.size(); id-- > 0;) {
    if (!is_needed[id]) continue;
    order.push_back(id);
    if (nodes_[id].kind != Node::kCall) continue;
    for (const Id operand : nodes_[id].operands) is_needed[operand] = true;
  }
  std::ranges::reverse(order);
  return order;
}

void FormulaGraph::evaluate(std::span<const Id> order, const std::function<double(const Node&)>& leaf,
                            std::vector<double>& values) const {
  values.resize(nodes_.size());
  for (const Id id : order) {
    const Node& node = nodes_[id];
    if (node.kind == Node::kCall) {
      values[id] = node.function->apply(values[node.operands.front()], values[node.operands.back()]);
    } else {
      values[id] = node.kind == Node::kNumber ? node.number : leaf(node);
    }
  }
}

}  // namespace halocell::simulation
