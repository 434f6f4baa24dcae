#include "model/automaton/exchange_estimate.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace halocell::model {
namespace {

/// Messages that share one route: their latencies overlap, and their bytes queue.
struct Traffic {
  double latency_seconds = 0;
  double byte_seconds = 0;
  double messages = 0;

  void add(const Link& link, double bytes) {
    const LinkPiece& piece = link.piece_for(bytes);
    latency_seconds = std::max(latency_seconds, piece.latency_seconds);
    byte_seconds += bytes / piece.bytes_per_second;
    messages += 1;
  }
};

/// Down to the host before MPI can start, and up again after it has finished.
double staging_seconds(const Machine& machine, const Placement& placement, const std::vector<MessageWork>& messages) {
  if (!machine.is_gpu() || placement.mpi_device_buffers) return 0;
  double seconds = 0;
  for (const MessageWork& message : messages) {
    if (message.route.transport != TransportKind::kMpi) continue;
    seconds += 2 * (machine.constants.staging_seconds + message.bytes / machine.constants.staging_bytes_per_second);
  }
  return seconds;
}

ExchangeEstimate estimate_messages(const Machine& machine, const Placement& placement,
                                   const std::vector<std::vector<MessageWork>>& messages_by_block, bool joint) {
  double port_seconds = 0;
  std::vector<double> host_seconds(placement.ranks_per_node);
  for (std::size_t block = 0; block < messages_by_block.size(); ++block) {
    for (const MessageWork& message : messages_by_block[block]) {
      const Link& link = machine.links.at(message.route);
      host_seconds[block / placement.devices_per_rank] += link.host_message_seconds;
      if (message.route.locality != Locality::kNetwork) continue;
      port_seconds += message.bytes / link.piece_for(message.bytes).bytes_per_second / machine.ports_per_node;
    }
  }

  ExchangeEstimate slowest;
  for (const std::vector<MessageWork>& messages : messages_by_block) {
    std::map<Route, Traffic> by_route;
    for (const MessageWork& message : messages)
      by_route[message.route].add(machine.links.at(message.route), message.bytes);
    for (const auto& [route, traffic] : by_route) {
      const Link& link = machine.links.at(route);
      const double staging = route.transport == TransportKind::kMpi ? staging_seconds(machine, placement, messages) : 0;
      // A GPU's slices share its copy engine, as the two did that the link was measured on.
      const double crowd = route.locality == Locality::kGpu ? static_cast<double>(placement.slices) / 2 : 1;
      const double fixed = joint && route.locality == Locality::kGpu
                               ? 2 * crowd * traffic.messages * machine.constants.joint_copy_seconds
                               : traffic.latency_seconds + (crowd * traffic.messages - 1) * link.message_seconds;
      const double bytes =
          std::max(crowd * traffic.byte_seconds, route.locality == Locality::kNetwork ? port_seconds : 0);
      if (staging + fixed + bytes > slowest.seconds)
        slowest = {staging + fixed + bytes, link.hidden_share, route, fixed > bytes};
    }
  }
  slowest.host_seconds = std::ranges::max(host_seconds);
  return slowest;
}

}  // namespace

ExchangeEstimate estimate_exchange(const Machine& machine, const Placement& placement,
                                   const std::vector<std::vector<MessageWork>>& messages_by_block) {
  return estimate_messages(machine, placement, messages_by_block, false);
}

ExchangeEstimate estimate_graph_exchange(const Machine& machine, const Placement& placement,
                                         const std::vector<std::vector<MessageWork>>& messages_by_block) {
  return estimate_messages(machine, placement, messages_by_block, true);
}

double reduction_seconds(const Machine& machine, const Placement& placement, double bytes) {
  const auto doubling = [&](Index members, Locality locality) {
    if (members == 1) return 0.0;
    return std::ceil(std::log2(members)) * machine.links.at({TransportKind::kMpi, locality}).seconds(bytes);
  };
  return doubling(placement.ranks_per_node, Locality::kNode) + doubling(placement.nodes(), Locality::kNetwork);
}

}  // namespace halocell::model
