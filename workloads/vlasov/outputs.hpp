// The files that a run writes, but for its checkpoints and its record. Every failure is an InputError.
#pragma once

#include "workloads/vlasov/cluster.hpp"

namespace halocell::workloads::vlasov {

/// Throws now what writing would throw later, and for an output that would replace another or one of the `inputs`.
void check_outputs(const api::VlasovOutputs& outputs, const Problem& problem,
                   std::vector<std::filesystem::path> inputs);

/// That a checkpoint takes, but for its history.
Index checkpoint_bytes(const Problem& problem);

/// Collective.
void write_particles(const std::filesystem::path& path, Cluster& cluster, const comm::World& world);
void write_fields(const std::filesystem::path& path, std::span<const api::VlasovNode> fields);
void write_stats(const std::filesystem::path& path, std::span<const api::VlasovRow> history);
void write_plot(const std::filesystem::path& path, std::span<const api::VlasovRow> history, const std::string& title);

}  // namespace halocell::workloads::vlasov
