#include "simulation/formulas/stop_condition.hpp"

#include <cmath>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "simulation/formulas/formula_graph.hpp"

namespace halocell::simulation {

std::string StopCondition::text() const { return fmt::format("{} {} {}", name, comparison, value); }

StopCondition parse_stop_condition(std::string_view text) {
  const std::string whole = trimmed(plain_text(text));
  const std::string name(leading_name(whole));
  const std::string rest = trimmed(whole.substr(name.size()));
  const std::string comparison = rest.substr(0, rest.find_first_not_of("<=>"));
  const std::string number = trimmed(rest.substr(comparison.size()));
  const std::optional<double> value = parse_number<double>(number.substr(number.starts_with('+') ? 1 : 0));
  const std::set<std::string> comparisons{"<", "<=", "==", ">=", ">"};
  if (name.empty() || !comparisons.contains(comparison) || !value || !std::isfinite(*value)) {
    throw InputError(
        "--stop-when must be a name, one of <, <=, ==, >= and >, and a number, like 'population <= 10', not {}{}",
        in_quotes(text), rest.empty() ? ". In a shell it needs its quotes" : "");
  }
  return {name, comparison, *value};
}

}  // namespace halocell::simulation
