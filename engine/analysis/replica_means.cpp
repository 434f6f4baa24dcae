#include "engine/analysis/replica_means.hpp"

#include <bit>
#include <cmath>

namespace halocell::engine {
namespace {

using kernel::i64;

/// The cells of `box` that lie in the block's rows and columns.
Box columns_within(Box box, const Box& block) {
  const Box part = box.intersection(block);
  for (const int axis : {kX, kY}) box.low[axis] = part.low[axis], box.high[axis] = part.high[axis];
  return box;
}

/// Runs the task, whose results are for `box`, on each of the block's replicas. Flat ones go several at a time.
void run_on_replicas(Sampler& sampler, BlockSampler& block, Quantity quantity, const Box& box,
                     const kernel::LayersTask& results) {
  const Problem& problem = sampler.problem();
  const Index depth = problem.replica_depth();
  const Index together = depth == 1 ? sampler.capacity() / box.cells() : 1;
  for (Index z = round_down(block.owned().low[kZ], depth); z < block.owned().high[kZ]; z += together * depth) {
    const Box own = box.shifted({0, 0, z});
    const Box part = own.hull(own.shifted({0, 0, together - 1})).intersection(block.owned());
    if (part.empty()) continue;
    kernel::LayersTask task = results;
    task.values = block.evaluate(quantity, part);
    task.layers = depth == 1 ? part.extent(kZ) : 1;
    task.cells = part.cells() / task.layers;
    task.exponents += own.index_of(part.low);
    if (task.sums != nullptr) task.sums += own.index_of(part.low);
    block.run(task, task.cells);
  }
}

/// Calls `visit(block, piece, places)`, where `places` are those of the piece's cells among the box's.
template <class Visit>
void for_each_column(Sampler& sampler, const Box& box, const Visit& visit) {
  for (BlockSampler& block : sampler.blocks()) {
    const Box part = columns_within(box, block.owned());
    if (part.empty()) continue;
    for_each_piece(part, piece_size(part.size(), sampler.capacity()), [&](const Box& piece) {
      std::vector<Index> places;
      places.reserve(piece.cells());
      for_each_point(piece, [&](const Point& cell) { places.push_back(box.index_of(cell)); });
      visit(block, piece, places);
    });
  }
}

std::vector<std::int64_t> largest_exponents(Sampler& sampler, Quantity quantity, const Box& box) {
  std::vector<std::int64_t> exponents(box.cells());
  for_each_column(sampler, box, [&](BlockSampler& block, const Box& piece, const std::vector<Index>& places) {
    i64* results = block.zeroed<i64>(piece.cells());
    run_on_replicas(sampler, block, quantity, piece, {.exponents = results});
    const std::vector<i64> found = block.download(results, piece.cells());
    for (std::size_t i = 0; i < places.size(); ++i)
      exponents[places[i]] = std::max<std::int64_t>(exponents[places[i]], found[i]);
  });
  comm::Requests requests;
  sampler.world().start_max(exponents, requests);
  sampler.world().wait(requests, "the scales of a map");
  return exponents;
}

}  // namespace

std::vector<double> replica_means(Sampler& sampler, Quantity quantity, const Box& box) {
  const Index replicas = sampler.problem().replica_count();
  const int bits = 62 - static_cast<int>(std::bit_width(static_cast<std::uint64_t>(replicas - 1)));
  const std::vector<std::int64_t> exponents = largest_exponents(sampler, quantity, box);
  std::vector<std::uint64_t> sums(box.cells());
  for_each_column(sampler, box, [&](BlockSampler& block, const Box& piece, const std::vector<Index>& places) {
    const Index cells = piece.cells();
    std::vector<i64> own(cells);
    for (Index i = 0; i < cells; ++i) own[i] = exponents[places[i]];
    i64* results = block.zeroed<i64>(2 * cells);
    block.copy(results, own.data(), cells);
    run_on_replicas(sampler, block, quantity, piece, {.exponents = results, .sums = results + cells, .bits = bits});
    block.copy(own.data(), results + cells, cells);
    for (Index i = 0; i < cells; ++i) sums[places[i]] += static_cast<std::uint64_t>(own[i]);
  });
  sampler.world().sum(sums);

  std::vector<double> means(sums.size(), NAN);
  for (std::size_t i = 0; i < means.size(); ++i) {
    if (exponents[i] == kernel::kNonFiniteExponent) continue;
    means[i] =
        std::ldexp(real(static_cast<Index>(sums[i])) / real(replicas), static_cast<int>(exponents[i]) - 1022 - bits);
  }
  return means;
}

}  // namespace halocell::engine
