// Runs the model's own jobs, one after another in this process.
#pragma once

#include "model/automaton/sweep_design.hpp"
#include "model/fit.hpp"
#include "simulation/run.hpp"

namespace halocell::measure {

/// The ranks that take part in an allocation: the first few of the first few nodes.
class RankMap {
 public:
  /// Collective.
  explicit RankMap(const comm::World& world);

  Index nodes() const { return nodes_; }
  /// On the emptiest node.
  Index ranks_per_node() const { return ranks_per_node_; }
  bool is_in(const model::Allocation& allocation) const {
    return node_ < allocation.nodes && place_ < allocation.ranks_per_node.value_or(1);
  }

 private:
  Index nodes_;
  Index ranks_per_node_;
  Index node_;
  Index place_;
};

/// Collective over the job's own ranks. `options` gives the outputs, if any.
Record run_job(const model::Machine& machine, const model::SweepJob& job, const comm::World& world,
               simulation::RunOptions options = {});

using Tries = std::array<Record, 3>;
Record median_of(Tries tries);
/// The middle one of three, since a host that other work disturbs can slow any one run.
Record median_run(const model::Machine& machine, const model::SweepJob& job, const comm::World& world);

model::Observation observe(const model::Machine& machine, const Record& record);
/// From then on, such a run is no evidence for the model.
void note_as_fitted(const Record& record, double residual, model::Machine& machine);

/// Whether this process can cut its GPU in two.
bool can_slice_gpu();
/// The multiprocessors of a slice that is too small to meet the whole card's limits.
int small_slice(const DeviceDescription& gpu);

}  // namespace halocell::measure
