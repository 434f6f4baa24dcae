// The time that a round's messages take.
#pragma once

#include "model/automaton/work.hpp"
#include "model/machine.hpp"

namespace halocell::model {

struct ExchangeEstimate {
  /// From the moment that the send buffers are full until the slowest block's receive buffer is.
  double seconds = 0;
  double hidden_share = 1;
  /// Of the route that takes longest.
  Route route;
  bool bound_by_latency = true;
  /// The host's time to queue the messages of its busiest rank.
  double host_seconds = 0;
};

/// The machine must have a link for every route.
ExchangeEstimate estimate_exchange(const Machine& machine, const Placement& placement,
                                   const std::vector<std::vector<MessageWork>>& messages_by_block);

/// The same within a multi-device graph, where copies among a GPU's slices cost far less than on their own.
ExchangeEstimate estimate_graph_exchange(const Machine& machine, const Placement& placement,
                                         const std::vector<std::vector<MessageWork>>& messages_by_block);

/// A sum over all ranks, by recursive doubling.
double reduction_seconds(const Machine& machine, const Placement& placement, double bytes);

}  // namespace halocell::model
