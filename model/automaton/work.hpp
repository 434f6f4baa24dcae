// Counts what a plan asks of a device in one round. No time comes into it: a fit counts once and estimates often.
#pragma once

#include <set>
#include <vector>

#include "model/automaton/job.hpp"
#include "model/automaton/rule_factors.hpp"
#include "model/core/constants.hpp"
#include "model/core/round.hpp"
#include "plan/plan.hpp"

namespace halocell::model {

/// One batch of copies. On a GPU counts are for the whole device, and on a host for the busiest thread.
struct CopyWork {
  double copies = 0;
  double whole_runs = 0;
  /// Runs that need a shift or a mask.
  double partial_runs = 0;
  double rows = 0;
  /// Rows read or written that are a small part of their store's, so that each is a trip to memory of its own.
  double scattered_rows = 0;
  double bytes = 0;
  /// Copies that are large enough to wake a host's other threads.
  double forks = 0;
};

/// Nothing if there are none.
std::optional<CopyWork> count_copies(const std::vector<Copy>& copies, const DeviceDescription& device);

struct StageWork {
  std::vector<PassWork> passes;
  std::vector<CopyWork> copies;

  std::size_t launches() const { return passes.size() + copies.size(); }
};

/// The three stages of BlockPlan's round.
struct BlockWork {
  StageWork before;
  StageWork during;
  StageWork after;
  double owned_cells = 0;
  double bytes = 0;
};

BlockWork count_block(const Plan& plan, Index index, Index generations);

struct RoundWork {
  Index generations = 0;
  /// Only a round of the whole halo depth is replayed from graphs.
  bool full = true;
  /// Of the block that has the most to do.
  Index busiest = 0;
  BlockWork block;
  /// It is one graph for all the blocks of the process.
  bool is_joined = false;
  /// What each block receives on the node with the busiest port.
  std::vector<std::vector<RoutedMessage>> messages;
};

/// The first is the largest, the second along each axis has all its neighbours, and the last may wrap unevenly.
std::set<Index> typical_blocks(const Partition& partition);
/// Of a message between two devices, by their numbers.
Route route_between(const Placement& placement, DeviceKind kind, Index a, Index b);

/// Throws InputError for halos in so many pieces that counting them would take long.
RoundWork count_round(const Plan& plan, const Placement& placement, Index generations);

/// `rounds` rounds alike.
struct RepeatedRound {
  Index rounds = 0;
  RoundWork work;
};

/// All the stepping of a job.
struct RunWork {
  DeviceDescription device;
  KernelConfig config;
  int planes = 1;
  RuleKeys rule_keys;
  KernelCost cost;
  Placement placement;
  /// The longest last.
  std::vector<RepeatedRound> rounds;
  /// Times that the devices are filled and drained: once, or between rows of statistics.
  Index stretches = 0;
  /// All that the time of the longest round's busiest block depends on, but for the device.
  std::string probe_key;

  /// The devices that work on one memory at the same time.
  Index sharers() const { return device.kind == DeviceKind::kCuda ? placement.slices : placement.ranks_per_node; }
};

RunWork count_run(const Plan& plan, const Job& job);

}  // namespace halocell::model
