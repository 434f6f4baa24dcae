#include "engine/analysis/clusters.hpp"

namespace halocell::engine {
namespace {

class ClusterFinder {
 public:
  ClusterFinder(Sampler& sampler, Quantity quantity, int threads)
      : sampler_(sampler), quantity_(quantity), threads_(threads), values_(sampler.capacity()) {}

  /// Adds the clusters that this rank finds to be whole. What is left of a box ends up on the rank of its first block.
  std::optional<Labelled> find(const Labeller& labeller, const Box& box, ClusterSizes& sizes) {
    const std::vector<Index> blocks = sampler_.partition().blocks_meeting(box);
    if (std::ranges::none_of(blocks, [&](Index block) { return sampler_.block(block) != nullptr; })) return {};
    std::optional<Labelled> whole;
    if (blocks.size() == 1) {
      whole = label_in_block(labeller, *sampler_.block(blocks.front()), box);
    } else {
      const std::array<Box, 2> parts = cut_between(blocks, box);
      whole = find(labeller, parts[0], sizes);
      std::optional<Labelled> high = find(labeller, parts[1], sizes);
      if (whole && !high) receive(high.emplace(Labelled{parts[1]}), keeper_of(parts[1]));
      if (high && !whole) send(*high, keeper_of(box));
      if (whole && high) whole = labeller.join(*std::move(whole), *std::move(high));
    }
    if (whole) add_sizes(sizes, std::exchange(whole->closed, {}));
    return whole;
  }

 private:
  Labelled label_in_block(const Labeller& labeller, BlockSampler& block, const Box& box) {
    if (box.cells() > sampler_.capacity()) {
      const std::array<Box, 2> halves = halves_of(box);
      Labelled low = label_in_block(labeller, block, halves[0]);
      return labeller.join(std::move(low), label_in_block(labeller, block, halves[1]));
    }
    block.copy(values_.data(), block.evaluate(quantity_, box), box.cells());
    return labeller.label(values_, box, box, threads_);
  }

  /// Along the last axis that has several, where the middle block starts. So a rank's blocks stay together.
  std::array<Box, 2> cut_between(const std::vector<Index>& blocks, const Box& box) const {
    const Point last = sampler_.partition().box(blocks.back()).low;
    const int axis = last[kZ] > box.low[kZ] ? kZ : last[kY] > box.low[kY] ? kY : kX;
    return cut_at(box, axis, sampler_.partition().box(blocks[blocks.size() / 2]).low[axis]);
  }

  int keeper_of(const Box& box) const { return sampler_.rank_of(sampler_.partition().blocks_meeting(box).front()); }

  template <class Visit>
  static void for_each_list(Labelled& part, const Visit& visit) {
    visit(part.open);
    for (auto& ends : part.faces) std::ranges::for_each(ends, visit);
  }

  void send(Labelled& part, int rank) const {
    const comm::World& world = sampler_.world();
    for_each_list(part, [&](const auto& list) {
      const std::size_t length = list.size();
      comm::Requests requests;
      requests.send(world.communicator(), rank, comm::kTileTag, std::as_bytes(std::span(&length, 1)));
      if (length > 0) requests.send(world.communicator(), rank, comm::kTileTag, std::as_bytes(std::span(list)));
      world.wait(requests, "a rank to take the faces of clusters");
    });
  }

  void receive(Labelled& part, int rank) const {
    const comm::World& world = sampler_.world();
    const auto fill = [&](std::span<std::byte> bytes) {
      comm::Requests requests;
      requests.receive(world.communicator(), rank, comm::kTileTag, bytes);
      world.wait(requests, "the faces of clusters");
    };
    for_each_list(part, [&](auto& list) {
      std::size_t length = 0;
      fill(std::as_writable_bytes(std::span(&length, 1)));
      list.resize(length);
      if (length > 0) fill(std::as_writable_bytes(std::span(list)));
    });
  }

  Sampler& sampler_;
  Quantity quantity_;
  int threads_;
  std::vector<double> values_;
};

}  // namespace

std::vector<ClusterSizes> cluster_sizes(Sampler& sampler, Quantity quantity, const std::vector<ReplicaGroup>& groups,
                                        const Connectivity& connectivity, int threads) {
  struct Count {
    std::size_t group;
    Index size;
    Index clusters;
  };
  const Problem& problem = sampler.problem();
  ClusterFinder finder(sampler, quantity, threads);
  std::vector<Count> own;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    ClusterSizes sizes;
    for (const Index replica : groups[group]) {
      const Box grid = problem.replica_box(replica);
      finder.find({grid, {problem.wraps(kX), problem.wraps(kY), problem.wraps(kZ)}, connectivity}, grid, sizes);
    }
    for (const auto& [size, clusters] : sizes) own.push_back({group, size, clusters});
  }
  std::vector<ClusterSizes> all(groups.size());
  for (const std::vector<Count>& counts : sampler.world().all_gather_values(own)) {
    for (const auto& [group, size, clusters] : counts) all[group][size] += clusters;
  }
  return all;
}

}  // namespace halocell::engine
