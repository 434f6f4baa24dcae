// The colours of a rule's states: those of a @COLORS section, and those that it gets without one.
#pragma once

#include <vector>

#include "compiler/ir/rule.hpp"
#include "rules/golly/rule_text.hpp"

namespace halocell::rules {

/// As in Golly, live states go from red to yellow. State 0 is black.
std::vector<Colour> default_colours(int states);

/// The defaults, as the section changes them. A line that gives no colour is passed over, as Golly does: it is no
/// reason to refuse a run. Empty if the section is.
std::vector<Colour> parse_colours(const RuleSection& section, int states);

}  // namespace halocell::rules
