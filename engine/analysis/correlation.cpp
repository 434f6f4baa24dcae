#include "engine/analysis/correlation.hpp"

#include <cmath>

namespace halocell::engine {
namespace {

using kernel::PairsTask;
__extension__ using PairSum = unsigned __int128;
using PairSums = std::array<PairSum, PairsTask::kWords>;

/// A piece of a block, and a piece in line with it that holds the second cells of some of its pairs.
struct Pairing {
  std::size_t group = 0;
  Box first;
  Box second;
  Index owner = 0;
  /// How far round a torus the second one is met.
  Index wrap = 0;
};

/// The range is at most 2^31 of them. 0 if there are none that would do.
double units_in_one(const Extremes& range) {
  if (!range.are_finite || !std::isfinite(range.high - range.low)) return 0;
  int exponent = 0;
  std::frexp(range.high - range.low, &exponent);
  return std::ldexp(1, std::min(31 - exponent, 1000));
}

class PairCounter {
 public:
  PairCounter(Sampler& sampler, Quantity quantity, const std::vector<ReplicaGroup>& groups,
              const std::vector<Extremes>& ranges, int axis, Index farthest)
      : sampler_(sampler),
        quantity_(quantity),
        groups_(groups),
        ranges_(ranges),
        axis_(axis),
        farthest_(farthest),
        sums_(groups.size() * (farthest + 1)) {}

  /// Over this rank's first cells, by group and then distance. In turn n each block takes its nth pairing, so every
  /// rank knows what to send when.
  std::vector<PairSums> count() && {
    std::map<Index, std::vector<Pairing>> pairings;
    std::size_t turns = 0;
    for (const BlockSampler& block : sampler_.blocks()) {
      Box line = block.owned();
      line.low[axis_] = 0;
      line.high[axis_] = sampler_.problem().size[axis_];
      for (const Index number : sampler_.partition().blocks_meeting(line)) {
        if (!pairings.contains(number)) turns = std::max(turns, (pairings[number] = pairings_of(number)).size());
      }
    }
    for (std::size_t turn = 0; turn < turns; ++turn) take_turn(pairings, turn);
    return std::move(sums_);
  }

 private:
  /// Long along the axis, so that few values are sent twice, but with rows that are worth loading.
  Point size_of_pieces() const {
    constexpr Index kShortestRow = 64;
    const Point most = sampler_.partition().largest().size();
    Point size{axis_ == kX ? 1 : std::min({most[kX], kShortestRow, sampler_.capacity()}), 1, 1};
    size[axis_] = std::min(most[axis_], sampler_.capacity() / size[kX]);
    return piece_size(most, sampler_.capacity(), size);
  }

  std::vector<Pairing> pairings_of(Index block) const {
    const Point size = size_of_pieces();
    std::vector<Pairing> all;
    for (std::size_t group = 0; group < groups_.size(); ++group) {
      for (const Index replica : groups_[group]) {
        const Box grid = sampler_.problem().replica_box(replica);
        const Box part = grid.intersection(sampler_.partition().box(block));
        if (!part.empty())
          for_each_piece(part, size, [&](const Box& first) { add_pairings({group, first}, grid, size[axis_], all); });
      }
    }
    return all;
  }

  void add_pairings(Pairing pairing, const Box& grid, Index longest, std::vector<Pairing>& all) const {
    Index end = pairing.first.high[axis_] + farthest_;
    if (!sampler_.problem().wraps(axis_)) end = std::min(end, grid.high[axis_]);
    Box& second = pairing.second = pairing.first;
    for (Index at = second.low[axis_]; at < end; at += second.extent(axis_)) {
      pairing.wrap = round_down(at - grid.low[axis_], grid.extent(axis_));
      second.low[axis_] = at - pairing.wrap;
      second.high[axis_] = second.low[axis_] + std::min(longest, end - at);
      pairing.owner = sampler_.partition().blocks_meeting(Box::of_size({1, 1, 1}).shifted(second.low)).front();
      second = second.intersection(sampler_.partition().box(pairing.owner)).intersection(grid);
      all.push_back(pairing);
    }
  }

  void take_turn(const std::map<Index, std::vector<Pairing>>& pairings, std::size_t turn) {
    const comm::World& world = sampler_.world();
    std::map<Index, std::vector<double>> messages;
    comm::Requests requests;
    for (const auto& [number, all] : pairings) {
      if (turn >= all.size() || all[turn].owner == number) continue;
      const Pairing& pairing = all[turn];
      const bool is_mine = sampler_.block(number) != nullptr;
      if (BlockSampler* owner = sampler_.block(pairing.owner)) {
        const std::span values = messages[number] =
            owner->download(owner->evaluate(quantity_, pairing.second, 1), pairing.second.cells());
        if (!is_mine)
          requests.send(world.communicator(), sampler_.rank_of(number), comm::kTileTag, std::as_bytes(values));
      } else if (is_mine) {
        const std::span values = messages[number] = std::vector<double>(pairing.second.cells());
        requests.receive(world.communicator(), sampler_.rank_of(pairing.owner), comm::kTileTag,
                         std::as_writable_bytes(values));
      }
    }
    if (world.size() > 1) world.wait(requests, "the values of a correlation");
    for (const auto& [number, all] : pairings) {
      if (BlockSampler* block = sampler_.block(number); block != nullptr && turn < all.size())
        add_pairs(*block, all[turn], turn == 0 || all[turn - 1].first != all[turn].first, messages[number]);
    }
  }

  /// `received` is empty if the block has the second piece itself.
  void add_pairs(BlockSampler& block, const Pairing& pairing, bool is_new, const std::vector<double>& received) {
    const auto& [group, first, second, owner, wrap] = pairing;
    if (is_new) block.evaluate(quantity_, first, 0);
    if (received.empty()) {
      block.evaluate(quantity_, second, 1);
    } else {
      block.copy(block.array(1), received.data(), second.cells());
    }
    const Index inner = (axis_ > kX ? first.extent(kX) : 1) * (axis_ > kY ? first.extent(kY) : 1);
    PairsTask task{.first = {block.array(0), first.low[axis_], first.high[axis_]},
                   .second = {block.array(1), second.low[axis_] + wrap, second.high[axis_] + wrap},
                   .outer = first.cells() / first.extent(axis_) / inner,
                   .inner = inner,
                   .origin = ranges_[group].low,
                   .per_unit = units_in_one(ranges_[group])};
    task.nearest = std::max<Index>(task.second.low - task.first.high + 1, 0);
    const Index distances = std::min<Index>(farthest_ + 1, task.second.high - task.first.low) - task.nearest;
    task.sums = block.zeroed<kernel::u64>(distances * PairsTask::kWords);
    block.run(task, std::min(first.cells(), second.cells()), distances);
    const std::vector<kernel::u64> found = block.download(task.sums, distances * PairsTask::kWords);
    for (Index i = 0; i < std::ssize(found); ++i)
      sums_[group * (farthest_ + 1) + task.nearest + i / PairsTask::kWords][i % PairsTask::kWords] += found[i];
  }

  Sampler& sampler_;
  Quantity quantity_;
  const std::vector<ReplicaGroup>& groups_;
  const std::vector<Extremes>& ranges_;
  int axis_;
  Index farthest_;
  std::vector<PairSums> sums_;
};

/// Each is under 2^96, and travels as two halves that have room for any number of ranks.
void sum_pairs_over_ranks(std::vector<PairSums>& all, const comm::World& world) {
  constexpr int kLowBits = 40;
  std::vector<std::uint64_t> halves;
  for (const PairSums& sums : all) {
    for (const PairSum sum : sums) {
      halves.push_back(static_cast<std::uint64_t>(sum % (PairSum{1} << kLowBits)));
      halves.push_back(static_cast<std::uint64_t>(sum >> kLowBits));
    }
  }
  world.sum(halves);
  auto half = halves.begin();
  for (PairSums& sums : all) {
    for (PairSum& sum : sums) sum = half[0] + (PairSum{half[1]} << kLowBits), half += 2;
  }
}

/// `own` are the sums at distance 0.
Correlation correlation_of(const PairSums& sums, const PairSums& own, double per_unit) {
  const auto mean = [](PairSum sum, const PairSums& of) {
    return static_cast<long double>(sum) / static_cast<long double>(of[PairsTask::kPairs]);
  };
  const long double centre = mean(own[PairsTask::kFirsts], own);
  const long double units = mean(sums[PairsTask::kProductsLow] + (sums[PairsTask::kProductsHigh] << 32), sums) -
                            centre * (mean(sums[PairsTask::kFirsts] + sums[PairsTask::kSeconds], sums) - centre);
  return {static_cast<Index>(sums[PairsTask::kPairs]), static_cast<Index>(sums[PairsTask::kEqual]),
          per_unit == 0 ? NAN : static_cast<double>(units / per_unit / per_unit)};
}

}  // namespace

std::vector<std::vector<Correlation>> correlations(Sampler& sampler, Quantity quantity,
                                                   const std::vector<ReplicaGroup>& groups,
                                                   const std::vector<Extremes>& ranges, int axis, Index farthest) {
  std::vector<PairSums> sums = PairCounter(sampler, quantity, groups, ranges, axis, farthest).count();
  sum_pairs_over_ranks(sums, sampler.world());
  std::vector<std::vector<Correlation>> all(groups.size());
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const std::span own = std::span(sums).subspan(group * (farthest + 1), farthest + 1);
    for (const PairSums& at : own) all[group].push_back(correlation_of(at, own.front(), units_in_one(ranges[group])));
  }
  return all;
}

}  // namespace halocell::engine
