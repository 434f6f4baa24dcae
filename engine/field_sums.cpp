#include "engine/field_sums.hpp"

#include <bit>
#include <cmath>
#include <limits>

namespace halocell::engine {
namespace {

using kernel::ExactSum;
using kernel::kScaleOfNonFinite;

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

/// `units` count in 2^-bits of the scale.
double from_fixed_point(double units, Index scale, int bits) {
  return std::ldexp(units, static_cast<int>(scale) - 1022 - bits);
}

double value_of(std::span<const std::uint64_t> limbs, Index scale) {
  __extension__ using Wide = __int128;
  Wide units = 0;
  for (std::size_t i = 0; i < limbs.size(); ++i) {
    units += static_cast<std::int64_t>(limbs[i]) * (Wide{1} << i * ExactSum::kLimbBits);
  }
  return scale == kScaleOfNonFinite ? kUndefined : from_fixed_point(static_cast<double>(units), scale, ExactSum::kBits);
}

double value_at_rank(std::uint64_t rank) {
  if (rank == kernel::kRankOfNan) return kUndefined;
  return std::bit_cast<double>(rank >= kernel::kSignOfDouble ? rank ^ kernel::kSignOfDouble : ~rank);
}

/// ExactSum::sign for each sum of a replica.
std::vector<int> signs_of(const FieldProgram& program) {
  using enum FieldProgram::Observable::Kind;
  std::vector<int> signs(program.observables.size() + 1);
  std::ranges::transform(program.observables, signs.begin(), [](const auto& each) {
    return each.kind == kMaximum ? 1 : each.kind == kMinimum ? -1 : 0;
  });
  return signs;
}

}  // namespace

FieldSums::FieldSums(const Problem& problem, std::span<const std::unique_ptr<Block>> blocks, const comm::World& world)
    : problem_(problem),
      blocks_(blocks),
      world_(world),
      signs_(signs_of(as_field_rule(*problem.rule)->program())),
      per_replica_(std::ssize(signs_)),
      scales_(problem.replica_count() * per_replica_, kernel::kMinScale) {}

std::vector<ExactSum> FieldSums::own_sums(const Box& box) const {
  std::vector<ExactSum> sums(scales_.size());
  for (std::size_t i = 0; i < sums.size(); ++i) {
    sums[i].scale = scales_[i];
    sums[i].sign = signs_[i % signs_.size()];
  }
  const auto share_of = [&](const Block& block) {
    const Index first = problem_.replica_at(block.owned().low[kZ]);
    const Index count = problem_.replica_at(block.owned().high[kZ] - 1) + 1 - first;
    return std::span(sums).subspan(first * per_replica_, count * per_replica_);
  };
  std::vector<Block*> summing;
  for (const auto& block : blocks_) {
    const Box part = box.intersection(block->owned());
    if (part.empty()) continue;
    block->fields()->start_sums(block->stream(), block->stored(part), share_of(*block));
    summing.push_back(block.get());
  }
  for (Block* block : summing) {
    const std::span<ExactSum> share = share_of(*block);
    std::vector<ExactSum> found(share.size());
    block->fields()->finish_sums(block->stream(), found);
    for (std::size_t i = 0; i < found.size(); ++i) {
      share[i].needed_scale = std::max(share[i].needed_scale, found[i].needed_scale);
      share[i].extreme = std::max(share[i].extreme, found[i].extreme);
      std::ranges::transform(share[i].limbs, found[i].limbs, share[i].limbs, std::plus{});
    }
  }
  return sums;
}

bool FieldSums::settle_scales(const std::vector<ExactSum>& sums) {
  std::vector<std::int64_t> needed(sums.size());
  std::ranges::transform(sums, needed.begin(), [](const ExactSum& sum) {
    return std::max<std::int64_t>(static_cast<std::int64_t>(sum.needed_scale), kernel::kMinScale);
  });
  comm::Requests requests;
  world_.start_max(needed, requests);
  world_.wait(requests, "the scales of the sums");
  return std::exchange(scales_, needed) == needed;
}

void FieldSums::settle_extremes(std::vector<ExactSum>& sums) const {
  if (std::ranges::count(signs_, 0) == per_replica_) return;
  std::vector<std::int64_t> ranks(sums.size());
  std::ranges::transform(sums, ranks.begin(), [](const ExactSum& sum) {
    return static_cast<std::int64_t>(sum.extreme ^ kernel::kSignOfDouble);
  });
  comm::Requests requests;
  world_.start_max(ranks, requests);
  world_.wait(requests, "the minima and maxima");
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i].extreme = ranks[i] ^ kernel::kSignOfDouble;
}

std::vector<Histogram> FieldSums::histogram(const Box& box) {
  constexpr Index kLimbs = std::extent_v<decltype(ExactSum::limbs)>;
  std::vector<ExactSum> sums = own_sums(box);
  if (!settle_scales(sums)) sums = own_sums(box);
  settle_extremes(sums);
  std::vector<std::uint64_t> limbs;
  for (const ExactSum& sum : sums) limbs.insert(limbs.end(), std::begin(sum.limbs), std::end(sum.limbs));
  world_.sum(limbs);

  const Index cells = box.cells() / problem_.replica_count();
  std::vector<Histogram> all(problem_.replica_count());
  for (Index z = 0; z < problem_.replica_count(); ++z) {
    const Index last = (z + 1) * per_replica_ - 1;
    const auto population = static_cast<Index>(limbs[last * kLimbs]);
    all[z] = {cells, {cells - population, population}};
    for (Index i = z * per_replica_; i < last; ++i) {
      // Adding 0 leaves no sign on a zero.
      all[z].sums.push_back(sums[i].sign != 0 ? real(sums[i].sign) * value_at_rank(sums[i].extreme) + 0.0
                                              : value_of(std::span(limbs).subspan(i * kLimbs, kLimbs), scales_[i]));
    }
  }
  return all;
}

ValueMap FieldSums::means(const Box& window, Index longest_side, int quantity) const {
  DensityMap map(window, longest_side);
  const auto for_each_pixel = [&](int scale, const auto& visit) {
    for (const auto& block : blocks_) {
      const Box part = window.intersection(block->owned());
      if (part.empty()) continue;
      const std::vector<std::uint64_t> results =
          block->fields()->draw(block->stream(), block->stored(part), map, quantity, scale);
      auto result = results.begin();
      for_each_point(map.pixels_of(part),
                     [&](const Point& pixel) { visit(pixel[kY] * map.width + pixel[kX], *result++); });
    }
  };
  std::vector<std::uint64_t> undefined(map.counts.size());
  int scale = kernel::kMinScale;
  for_each_pixel(0, [&](Index pixel, std::uint64_t needed) {
    undefined[pixel] += needed == kScaleOfNonFinite ? 1 : 0;
    if (needed != kScaleOfNonFinite) scale = std::max(scale, static_cast<int>(needed));
  });
  scale = static_cast<int>(world_.max(scale));
  for_each_pixel(scale, [&](Index pixel, std::uint64_t units) { map.counts[pixel] += units; });
  world_.sum(map.counts);
  world_.sum(undefined);

  ValueMap means{map.width, map.height, std::vector<double>(map.counts.size())};
  for (Index pixel = 0; pixel < std::ssize(map.counts); ++pixel) {
    const auto units = static_cast<double>(static_cast<std::int64_t>(map.counts[pixel]));
    const auto cells = static_cast<double>(map.cells_in(pixel % map.width, pixel / map.width));
    means.values[pixel] =
        undefined[pixel] > 0 ? kUndefined : from_fixed_point(units / cells, scale, kernel::DrawTask::kBits);
  }
  return means;
}

}  // namespace halocell::engine
