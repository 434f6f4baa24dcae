// Builds a first circuit for a specification, greedily, from each output backwards.
#pragma once

#include <optional>

#include "compiler/bitblast/signals.hpp"

namespace halocell {

/// Nothing if it would take more than `most_gates`. Each call gives another.
std::optional<Circuit> synthesise(const Specification& specification, std::size_t most_gates, Effort& effort);

}  // namespace halocell
