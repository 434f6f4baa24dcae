#include <vector>

#include "base/error.hpp"
#include "compiler/ir/field_rule.hpp"
#include "rules/catalogue.hpp"
#include "tests/fuzz/target.hpp"

namespace {

/// Random rules get the same number everywhere.
struct PlainSite final : halocell::Site {
  std::uint32_t random(const halocell::Offset& /*offset*/) const override { return 1U << 30; }
  bool odd(const halocell::Offset& offset) const override { return (offset.x + offset.y + offset.z) % 2 != 0; }
  bool inside(const halocell::Offset& /*offset*/) const override { return true; }
};

}  // namespace

// Text is refused with an InputError, or gives a rule whose name gives it again.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace halocell;
  RulePointer rule;
  try {
    rule = rules::parse_rule({reinterpret_cast<const char*>(data), size});
  } catch (const InputError&) {
    return 0;
  }
  const RulePointer again = rules::restore_rule(rule->name(), rule->source(), rule->parameters());
  test::require(again->identity() == rule->identity(), "the name is canonical");
  test::require(again->states() == rule->states() && again->reach() == rule->reach(), "the name gives the same rule");
  test::require(rule->states() >= 2 && rule->states() <= 256, "a state fits in a byte");
  if (as_field_rule(*rule) != nullptr) return 0;

  const std::ptrdiff_t side = 2 * std::ptrdiff_t{rule->reach()} + 1;
  std::vector<State> cells(side * side * (rule->dimensions() == 3 ? side : 1));
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = data[i % size] % rule->states();
  const PlainSite site;
  const Neighbourhood around(&cells[cells.size() / 2], side, side * side, &site);
  test::require(rule->next(around) < rule->states(), "the next state is one of the rule's");
  test::require(again->next(around) == rule->next(around), "the name has the same meaning");
  return 0;
}
