// The rules that a calibration runs.
#pragma once

#include <vector>

#include "compiler/ir/rule.hpp"

namespace halocell {

/// Life-like rules from 4 gates to 10: the logic rate is the slope between them.
std::vector<RulePointer> counting_rules();

/// Rules that between them use each template and routine, the most telling first.
std::vector<RulePointer> varied_rules();

}  // namespace halocell
