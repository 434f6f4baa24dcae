#include "engine/analysis/distribution.hpp"

namespace halocell::engine {
namespace {

using kernel::ExtremesTask;
using kernel::u64;

/// Adds the block's share to `counts`.
void count_in_block(Sampler& sampler, BlockSampler& block, Quantity quantity, const ReplicaGroup& group,
                    const std::vector<double>& edges, std::span<std::uint64_t> counts) {
  kernel::BinsTask task{.bins = std::ssize(edges) - 1};
  sampler.for_each_piece(block.owned(), group, [&](const Box& piece) {
    if (task.counts == nullptr) {
      const Index most = std::min(sampler.capacity(), sampler.problem().replica_cells());
      task.sets = block.runner().sets_of_counts(most, task.slots());
      task.counts = block.zeroed<u64>(task.sets * task.slots() + std::ssize(edges));
      auto* place = reinterpret_cast<double*>(task.counts + task.sets * task.slots());
      block.copy(place, edges.data(), std::ssize(edges));
      task.edges = place;
    }
    task.values = block.evaluate(quantity, piece);
    task.count = piece.cells();
    block.run(task, task.count);
  });
  if (task.counts == nullptr) return;
  const std::vector<u64> found = block.download(task.counts, task.sets * task.slots());
  for (std::size_t i = 0; i < found.size(); ++i) counts[i % counts.size()] += found[i];
}

}  // namespace

std::vector<Extremes> extremes(Sampler& sampler, Quantity quantity, const std::vector<ReplicaGroup>& groups) {
  constexpr u64 kSign = u64{1} << 63;  // With this flipped, keys compare as signed numbers.
  const Index words = std::ssize(groups) * ExtremesTask::kWords;
  std::vector<std::int64_t> keys(words, INT64_MIN);
  for (BlockSampler& block : sampler.blocks()) {
    u64* results = block.zeroed<u64>(words);
    for (std::size_t i = 0; i < groups.size(); ++i) {
      sampler.for_each_piece(block.owned(), groups[i], [&](const Box& piece) {
        block.run(ExtremesTask{block.evaluate(quantity, piece), piece.cells(), results + i * ExtremesTask::kWords},
                  piece.cells());
      });
    }
    const std::vector<u64> found = block.download(results, words);
    for (Index i = 0; i < words; ++i) keys[i] = std::max(keys[i], static_cast<std::int64_t>(found[i] ^ kSign));
  }
  comm::Requests requests;
  sampler.world().start_max(keys, requests);
  sampler.world().wait(requests, "the extremes of a quantity");

  std::vector<Extremes> all(groups.size());
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const auto key = [&](int word) { return static_cast<u64>(keys[i * ExtremesTask::kWords + word]) ^ kSign; };
    const auto value = [&](int word) { return key(word) == 0 ? 0 : ExtremesTask::value_of(key(word)); };
    // Neither end is -0.
    all[i] = {0 - value(ExtremesTask::kNegatedLowest), 0 + value(ExtremesTask::kHighest),
              key(ExtremesTask::kHasFraction) == 0, key(ExtremesTask::kHasNonFinite) == 0};
  }
  return all;
}

std::vector<std::vector<std::uint64_t>> count_in_bins(Sampler& sampler, Quantity quantity,
                                                      const std::vector<ReplicaGroup>& groups,
                                                      const std::vector<std::vector<double>>& edges) {
  std::vector<std::vector<std::uint64_t>> all;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    all.emplace_back(edges[i].size() + 2);
    for (BlockSampler& block : sampler.blocks())
      count_in_block(sampler, block, quantity, groups[i], edges[i], all.back());
  }
  for (std::vector<std::uint64_t>& counts : all) sampler.world().sum(counts);
  return all;
}

}  // namespace halocell::engine
