#include "rules/strings/cyclic.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "rules/strings/mcell_terms.hpp"

namespace halocell::rules {

std::string Cyclic::name() const {
  const Definition& d = definition_;
  return fmt::format("R{}/T{}/C{}/N{}{}", d.radius, d.threshold, d.states, d.is_diamond ? 'N' : 'M',
                     d.is_excitable ? "/GH" : "");
}

ir::Shape Cyclic::neighbourhood() const {
  ir::Shape cells;
  for (int x = -reach(); x <= reach(); ++x) {
    for (int y = -reach(); y <= reach(); ++y) {
      if (!definition_.is_diamond || std::abs(x) + std::abs(y) <= reach()) cells.push_back({x, y});
    }
  }
  return cells;
}

std::vector<ir::Expression> Cyclic::update(const Inputs& inputs) const {
  const ir::Shape cells = neighbourhood();
  const ir::Expression state = inputs.at({});
  const ir::Expression later = table(state, [&](int each) { return (each + 1) % states(); });
  const auto has_enough_of = [&](int wanted) { return definition_.threshold <= sum(is(state, wanted), cells); };
  if (definition_.is_excitable) return {select(is(state, 0), has_enough_of(1), later)};

  // Either each state gets a running sum, or each neighbour is compared. These are rough counts of their gates.
  const int gates_of_sums = states() * 12 * (reach() + 1);
  const int gates_of_comparisons = static_cast<int>(cells.size()) * (planes() + 2);
  if (gates_of_sums < gates_of_comparisons) {
    ir::Expression moves = is(state, states() - 1) & has_enough_of(0);
    for (int wanted = 1; wanted < states(); ++wanted) {
      const ir::Expression waits = is(state, wanted - 1);
      moves = moves | (waits & has_enough_of(wanted));
    }
    return {select(moves, later, state)};
  }
  ir::Expression count = 0 * state;
  for (const Offset& cell : cells) {
    if (cell != Offset{}) count = count + is(inputs.at(cell), later);
  }
  return {select(definition_.threshold <= count, later, state)};
}

bool has_cyclic_form(std::string_view text) {
  const std::size_t slash = text.find_first_of(",/");
  return slash != std::string_view::npos && text[slash] == '/' && McellTerms::starts_with(text, {"R"});
}

std::optional<Cyclic> parse_cyclic(std::string_view text) {
  constexpr int kLongestRadius = 10;
  if (!has_cyclic_form(text)) return std::nullopt;
  McellTerms terms(text, '/', "R1/T3/C3/NM");
  Cyclic::Definition definition{.radius = terms.take_number("R", 1, kLongestRadius),
                                .states = terms.take_number("C", 2, 256),
                                .is_diamond = terms.take_flag("NN"),
                                .is_excitable = terms.take_flag("GH")};
  if (terms.take_flag("NM") && definition.is_diamond) terms.fail("give NM (Moore) or NN (von Neumann), not both");
  const int side = 2 * definition.radius + 1;
  definition.threshold = terms.take_number("T", 1, side * side - 1);
  terms.finish();
  return Cyclic(definition);
}

}  // namespace halocell::rules
