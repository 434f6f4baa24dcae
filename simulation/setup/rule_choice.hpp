// Settles a run's rule and its parameters from what the user gave and what the input remembers.
#pragma once

#include "simulation/setup/setup.hpp"

namespace halocell::simulation {

/// The rule that the user named, or else that of an array which halocell wrote, or null. It is needed to open the
/// input.
RulePointer rule_before_input(const ProblemRequest& request);

/// `known` is what that gave. `setup` has its pattern, if there is one.
RulePointer choose_rule(RulePointer known, const ProblemRequest& request, const Setup& setup);

/// Those of the input's parameters that `rule` takes over: all of the same name that the request does not set. Throws
/// InputError where the rule has changed so that it is unclear which value is meant.
Parameters carried_over(const io::StoredRule& stored, const Rule& rule, const ProblemRequest& request);

}  // namespace halocell::simulation
