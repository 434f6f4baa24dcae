// Two-state rules on Margolus's blocks of 2 x 2 cells, given by what each of the 16 blocks becomes.
#pragma once

#include <string_view>

#include "compiler/ir/rule.hpp"

namespace halocell::rules {

/// Reads LifeViewer's M0,8,4,... or MCell's MS,D0;8;4;..., and gives null for text of another form. Throws InputError
/// for text of this form that is no rule.
RulePointer parse_margolus(std::string_view text);

bool is_margolus_string(std::string_view text);

}  // namespace halocell::rules
