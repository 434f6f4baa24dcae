#include "rules/strings/families.hpp"

#include "rules/golly/von_neumann.hpp"
#include "rules/strings/cyclic.hpp"
#include "rules/strings/larger_than_life.hpp"
#include "rules/strings/life_like.hpp"
#include "rules/strings/margolus.hpp"
#include "rules/strings/overlays.hpp"
#include "rules/strings/totalistic_3d.hpp"
#include "rules/strings/weighted.hpp"
#include "rules/strings/wolfram.hpp"

namespace halocell::rules {

RulePointer parse_rule_string(std::string_view text) {
  if (const auto rule = parse_cyclic(text)) return std::make_shared<Cyclic>(*rule);
  if (const auto rule = parse_weighted(text)) return std::make_shared<Weighted>(*rule);
  if (const auto rule = parse_larger_than_life(text)) return std::make_shared<LargerThanLife>(*rule);
  if (const auto rule = parse_wolfram(text)) return std::make_shared<Wolfram>(*rule);
  if (const auto rule = parse_totalistic_3d(text)) return std::make_shared<Totalistic3D>(*rule);
  if (RulePointer rule = parse_margolus(text)) return rule;
  if (RulePointer rule = parse_overlaid(text)) return rule;
  if (const auto rule = parse_life_like(text)) return std::make_shared<LifeLike>(*rule);
  return von_neumann_rule(text);
}

bool tells_odd_cells_apart(const Rule& rule) {
  return rule.period() > 1 &&
         (dynamic_cast<const LargerThanLife*>(&rule) != nullptr || is_margolus_string(rule.name()));
}

}  // namespace halocell::rules
