// What a rule makes of empty space.
#pragma once

#include "compiler/ir/rule.hpp"

namespace halocell::rules {

/// The next state of a cell among others of its own. For a deterministic rule of states.
State next_among_equals(const Rule& rule, State state);

/// The state that a pattern file's dead cells stand for. Golly keeps the empty space of a two-state B0 rule dead by
/// showing the complement: in every generation if a full neighbourhood survives, and otherwise in the odd ones.
State golly_background(const Rule& rule, std::int64_t generation);

}  // namespace halocell::rules
