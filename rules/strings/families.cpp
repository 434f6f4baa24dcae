#include "rules/strings/families.hpp"

#include "rules/strings/larger_than_life.hpp"
#include "rules/strings/life_like.hpp"
#include "rules/strings/totalistic_3d.hpp"
#include "rules/strings/wolfram.hpp"

namespace halocell::rules {

RulePointer parse_rule_string(std::string_view text) {
  if (const auto rule = parse_larger_than_life(text)) return std::make_shared<LargerThanLife>(*rule);
  if (const auto rule = parse_wolfram(text)) return std::make_shared<Wolfram>(*rule);
  if (const auto rule = parse_totalistic_3d(text)) return std::make_shared<Totalistic3D>(*rule);
  if (const auto rule = parse_life_like(text)) return std::make_shared<LifeLike>(*rule);
  return nullptr;
}

}  // namespace halocell::rules
