// Reasons why a run's outcome may come from its grid, its step or its particles, and not from the cluster.
#pragma once

#include "workloads/vlasov/setup.hpp"

namespace halocell::workloads::vlasov {

/// Where a start's gravity is strongest.
struct Core {
  double radius = 0;
  double compactness = 0;
};

Core core_of(std::span<const api::VlasovNode> fields);

/// Each is a sentence for a warning. A model's need no particle.
std::vector<std::string> doubts_of_model(const Setup& setup);
/// `outside` of the particles start at rmax or beyond.
std::vector<std::string> doubts_of_input(const Problem& problem, const Core& core, Index outside);
std::vector<std::string> doubts_of_result(const api::VlasovResult& result, Index outside);

/// The greatest change of the ADM mass from its first value, as a share of that.
double mass_drift(std::span<const api::VlasovRow> history);

}  // namespace halocell::workloads::vlasov
