// Which devices exchange with which, for all of them to end with the sum of all their arrays.
#pragma once

#include <vector>

#include "base/box.hpp"

namespace halocell::workloads {

/// In a stage, the devices of a group send each other their sums so far, and each adds up the group's.
struct SumStage {
  Index group_size = 1;
  /// Between the numbers of a group's devices.
  Index stride = 1;

  /// The others of its group, in rising order.
  std::vector<Index> peers_of(Index device) const {
    std::vector<Index> peers;
    const Index first = device - device / stride % group_size * stride;
    for (Index peer = first; peer < first + group_size * stride; peer += stride) {
      if (peer != device) peers.push_back(peer);
    }
    return peers;
  }
};

/// The groups' sizes multiply to the count of devices. They are at most 8, unless the count has a larger prime factor.
/// Neighbours, which are likely to share a node, meet first.
inline std::vector<SumStage> sum_stages(Index devices) {
  constexpr Index kLargestGroup = 8;
  std::vector<SumStage> stages;
  for (Index stride = 1; stride < devices; stride *= stages.back().group_size) {
    const Index left = devices / stride;
    Index size = kLargestGroup;
    while (left % size != 0) --size;
    if (size == 1) {
      for (size = kLargestGroup; left % size != 0;) ++size;
    }
    stages.push_back({size, stride});
  }
  return stages;
}

}  // namespace halocell::workloads
