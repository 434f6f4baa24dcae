// What must hold for any bytes that are given as a rule file.
#pragma once

#include <string>

#include "compiler/diagram/diagram_check.hpp"
#include "rules/golly/rule_file.hpp"
#include "tests/fuzz/target.hpp"

namespace halocell::test {

/// The text is refused with an InputError, or its source gives the same rule, and so does the diagram that
/// `diagram_of(section)` gives. This tries far fewer cases than a rule's own check, to leave the time to the fuzzer.
template <class DiagramOf>
void check_rule_file(const std::uint8_t* data, std::size_t size, rules::RuleText::Form form,
                     const DiagramOf& diagram_of) {
  constexpr std::size_t kCases = 256;
  std::shared_ptr<const rules::FileRule> rule;
  LayeredDiagram diagram;
  try {
    const rules::RuleText text = rules::part_rule_text({reinterpret_cast<const char*>(data), size}, "fuzz.rule");
    if (text.form != form) return;
    rule = rules::make_file_rule(text, "fuzz", {});
    diagram = diagram_of(text.body);
  } catch (const InputError&) {
    return;
  }
  const auto again = rules::make_file_rule(rules::part_rule_text(rule->source(), "source"), "fuzz", {});
  require(again->source() == rule->source() && again->colours() == rule->colours(), "the source gives the same rule");
  require(rule->colours().empty() || std::ssize(rule->colours()) == rule->states(), "each state has a colour");

  std::vector<Offset> cells(diagram.layers.size());
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = diagram.layers[i].cell;
  const LayeredDiagram smaller = sifted(without_idle_cells(diagram));
  require(smaller.entries() <= diagram.entries(), "the diagram does not grow");
  check_diagram(flattened(smaller), *again, cells, kCases, [&](std::mt19937& random) {
    Surroundings around;
    const std::size_t states = 1 + random() % diagram.states;
    for (State& state : around.states) state = random() % states;
    return around;
  });
}

}  // namespace halocell::test
