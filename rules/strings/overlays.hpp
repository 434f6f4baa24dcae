// The suffixes History, Super and Investigator, which add states to a two-state rule on 3 x 3 cells.
#pragma once

#include <string_view>

#include "compiler/overlay_rule.hpp"

namespace halocell::rules {

OverlayRule::Kind history_overlay();
OverlayRule::Kind super_overlay();
OverlayRule::Kind investigator_overlay();

/// Reads LifeHistory, B36/S23Super and the like, and gives null for text of another form. Throws InputError for a rule
/// string that cannot take its suffix.
RulePointer parse_overlaid(std::string_view text);

}  // namespace halocell::rules
