// Shrinks a circuit by a random walk. Each step builds one gate anew from other signals, keeping its value only in the
// cases where an output would notice. Gates that are no longer read fall away.
#pragma once

#include <functional>

#include "compiler/bitblast/signals.hpp"

namespace halocell {

using Estimate = std::function<int(const Circuit&)>;

/// The smallest circuit that a walk of so many steps of effort came by, and of those the cheapest if there is an
/// estimate. `circuit` must meet the specification.
Circuit resubstituted(const Circuit& circuit, const Specification& specification, std::size_t steps, Effort& effort,
                      const Estimate& estimate = {});

}  // namespace halocell
