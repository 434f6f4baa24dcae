// Reads a formula, by recursive descent:
//   formula = sum [("<" | "<=" | "==" | ">=" | ">") sum]     sum = product {("+" | "-") product}
//   product = signed {("*" | "/") signed}                    signed = ("+" | "-") signed | atom [("^" | "**") signed]
//   atom    = number | name | name "(" formula {"," formula} ")" | "(" formula ")"
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "simulation/formulas/formula_graph.hpp"

namespace halocell::simulation {
namespace {

constexpr std::size_t kLongestFormula = 1000;
constexpr int kDeepestFormula = 64;

class FormulaParser {
 public:
  using Id = FormulaGraph::Id;

  FormulaParser(std::string_view text, const std::function<Id(const std::string&)>& named, FormulaGraph& graph)
      : rest_(text), named_(named), graph_(graph) {}

  Id whole() {
    const Id id = formula();
    if (!rest_.empty()) expected("an operator");
    return id;
  }

 private:
  /// The first of these signs that comes next, or an empty one.
  std::string_view take(std::initializer_list<std::string_view> signs) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
    const auto* found = std::ranges::find_if(signs, [&](std::string_view sign) { return rest_.starts_with(sign); });
    if (found == signs.end()) return {};
    rest_.remove_prefix(found->size());
    return *found;
  }

  [[noreturn]] void expected(std::string_view what) const {
    throw InputError("{} is missing {}", what, rest_.empty() ? "at the end" : "before " + in_quotes(rest_));
  }

  Id formula() {
    const Id left = sum();
    const std::string_view sign = take({"<=", "<", "==", ">=", ">"});
    return sign.empty() ? left : graph_.call(sign, {left, sum()});
  }

  Id chain(std::initializer_list<std::string_view> signs, Id (FormulaParser::*part)()) {
    Id left = (this->*part)();
    for (auto sign = take(signs); !sign.empty(); sign = take(signs)) left = graph_.call(sign, {left, (this->*part)()});
    return left;
  }
  Id sum() { return chain({"+", "-"}, &FormulaParser::product); }
  Id product() { return chain({"*", "/"}, &FormulaParser::with_sign); }

  Id with_sign() {
    if (++depth_ > kDeepestFormula) throw InputError("a formula may nest at most {} deep", kDeepestFormula);
    const std::string_view sign = take({"+", "-"});
    Id id = sign.empty() ? atom() : graph_.call(sign, {graph_.number(0), with_sign()});
    if (sign.empty() && !take({"^", "**"}).empty()) id = graph_.call("^", {id, with_sign()});
    --depth_;
    return id;
  }

  Id atom() {
    if (!take({"("}).empty()) return closed(formula());
    const std::string name(leading_name(rest_));
    if (name.empty()) return number();
    rest_.remove_prefix(name.size());
    if (take({"("}).empty()) return named_(name);
    std::vector<Id> arguments{formula()};
    while (!take({","}).empty()) arguments.push_back(formula());
    return closed(call(lower_case(name), arguments));
  }

  Id closed(Id id) {
    if (take({")"}).empty()) expected("an operator or a )");
    return id;
  }

  Id number() {
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error == std::errc::result_out_of_range) throw InputError("the number at {} is out of range", in_quotes(rest_));
    if (error != std::errc{}) expected("a number, a name or a (");
    rest_.remove_prefix(end - rest_.data());
    return graph_.number(value);
  }

  Id call(const std::string& name, const std::vector<Id>& arguments) {
    std::map<std::string_view, std::size_t> counts{{"mean", 1}, {"var", 1}, {"pow", 2}};
    for (const FormulaGraph::Function& function : FormulaGraph::functions()) {
      if (!leading_name(function.name).empty()) counts[function.name] = function.arguments;
    }
    if (!counts.contains(name)) {
      std::vector<std::string_view> known(counts.size());
      std::ranges::transform(counts, known.begin(), [](const auto& each) { return each.first; });
      throw InputError("{} is not a function. There are: {}", in_quotes(name), fmt::join(known, ", "));
    }
    if (counts[name] != arguments.size()) {
      throw InputError("{} takes {}, not {}", name, counted(static_cast<std::int64_t>(counts[name]), "argument"),
                       arguments.size());
    }
    if (name == "mean") return graph_.mean(arguments[0]);
    if (name != "var") return graph_.call(name == "pow" ? "^" : name, arguments);
    const auto squared = [&](Id id) { return graph_.call("^", {id, graph_.number(2)}); };
    return graph_.call("-", {graph_.mean(squared(arguments[0])), squared(graph_.mean(arguments[0]))});
  }

  std::string_view rest_;
  const std::function<Id(const std::string&)>& named_;
  FormulaGraph& graph_;
  int depth_ = 0;
};

}  // namespace

std::string_view leading_name(std::string_view text) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto in_name = [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || is_digit(c);
  };
  if (text.empty() || is_digit(text.front())) return {};
  return {text.begin(), std::ranges::find_if_not(text, in_name)};
}

FormulaGraph::Id parse_formula(std::string_view text, const std::function<FormulaGraph::Id(const std::string&)>& named,
                               FormulaGraph& graph) {
  if (text.size() > kLongestFormula) throw InputError("a formula may have at most {} characters", kLongestFormula);
  return FormulaParser(text, named, graph).whole();
}

}  // namespace halocell::simulation
