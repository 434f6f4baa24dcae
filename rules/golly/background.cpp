#include "rules/golly/background.hpp"

#include "rules/strings/larger_than_life.hpp"
#include "rules/strings/life_like.hpp"

namespace halocell::rules {
namespace {

/// Among equal cells, an odd one fares as an even one does.
class EvenSite final : public Site {
 public:
  std::uint32_t random(const Offset& /*offset*/) const override { return 0; }
  bool odd(const Offset& /*offset*/) const override { return false; }
  bool inside(const Offset& /*offset*/) const override { return true; }
};

}  // namespace

State next_among_equals(const Rule& rule, State state) {
  // With strides of 0, one row stands for all.
  const std::vector<State> row(2 * rule.reach() + 1, state);
  const EvenSite site;
  return rule.next(Neighbourhood(&row[rule.reach()], 0, 0, &site));
}

State golly_background(const Rule& rule, std::int64_t generation) {
  const bool has_convention =
      dynamic_cast<const LifeLike*>(&rule) != nullptr || dynamic_cast<const LargerThanLife*>(&rule) != nullptr;
  if (!has_convention || rule.states() != 2 || next_among_equals(rule, 0) == 0) return 0;
  return next_among_equals(rule, 1) == 1 || generation % 2 == 1 ? 1 : 0;
}

}  // namespace halocell::rules
