// What the model takes a C++ rule to cost: a guess from its text, which a probe corrects by a few factors.
#pragma once

#include <array>

#include "model/machine.hpp"
#include "plan/plan.hpp"

namespace halocell::model {

/// For each cell and pass: finding it, and loading and storing its words.
constexpr double field_access_gates(int words) { return 4.0 * (words + 1); }

/// What a profile's rule_factors call a rule. A C++ rule is the same code whatever its parameters.
std::string probe_name(const Plan& plan);

/// The names of a C++ rule's factors: for its instructions, its bytes, and the latency of one thread.
std::array<std::string, 3> field_factor_names(const std::string& probe_name);

/// A pass that fuses fewer phases than the config does is other code, and has a factor of its own on top of those. An
/// unfused one has all three, under the field_factor_names() of this name.
std::string shallow_factor_name(const std::string& probe_name, int fused_phases);

/// The logarithm of the factor by which a C++ rule's cost may be off until it is timed. 0 for any other.
double unprobed_spread(const Machine& machine, const Plan& plan);

}  // namespace halocell::model
