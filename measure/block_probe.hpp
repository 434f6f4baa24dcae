// Times a job's busiest block on the device that is here, so that its forecast no longer rests on equations for
// kernels.
#pragma once

#include "model/automaton/job.hpp"
#include "model/machine.hpp"
#include "simulation/setup/setup.hpp"

namespace halocell::measure {

/// Why this process cannot probe for the machine, or nothing if it can.
std::optional<std::string> obstacle_to_probing(const model::Machine& machine);

/// For a job whose layout is settled. Each device that shares the block's GPU or node runs a copy of it meanwhile.
/// Throws InputError if they do not fit here.
model::Probe time_block(const model::Machine& machine, const model::Job& job, const simulation::Setup& start,
                        double seconds = 0.3);

/// It must be the first to ask for the rule's lowering.
double seconds_to_lower(const Rule& rule);

struct ProbeRequest {
  /// Each with its layout as the user left it.
  std::vector<model::Job> jobs;
  simulation::Setup start;
  double lowering_seconds = 0;
  /// A folder to time checkpoints in.
  std::optional<std::filesystem::path> storage = {};
  /// What this process took to start MPI, if it did.
  double mpi_seconds = 0;
  /// Asked for an interrupt before each job, unless it is null.
  Reporter* reporter = nullptr;
};

/// Times each layout on each job's shortlist, for the machine. A link within one GPU that a job needs and the machine
/// lacks is measured too, by MPI only if `world`, this process alone, has that. Throws InputError on other hardware.
void probe_jobs(const ProbeRequest& request, const comm::World& world, model::Machine& machine);
/// Adds what that has measured to the profile's file, and none of the user's overrides. A preset, a data sheet or a
/// file that cannot be written gets a note.
void keep_probes(const model::Machine& machine, const std::filesystem::path& profile, bool with_storage,
                 Reporter& reporter);

/// From each device's samples.
model::Spread spread_of(const std::vector<std::vector<double>>& samples);

}  // namespace halocell::measure
