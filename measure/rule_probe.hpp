// Times one rule, so that its forecasts no longer rest on its circuit or its text alone.
#pragma once

#include "model/machine.hpp"

namespace halocell::measure {

/// In this process alone, and in a few seconds. Throws InputError on other hardware than the profile's.
void probe_rule(const RulePointer& rule, model::Machine& machine);

}  // namespace halocell::measure
