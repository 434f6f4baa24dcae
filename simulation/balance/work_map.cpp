#include "simulation/balance/work_map.hpp"

#include <numeric>

namespace halocell::simulation {
namespace {

/// Between the sums up to the ends of slabs, for a place that is counted in slabs.
double sum_up_to(std::span<const double> sums, double slabs) {
  const Index whole = std::min(static_cast<Index>(slabs), std::ssize(sums) - 1);
  const double before = whole > 0 ? sums[whole - 1] : 0;
  return before + (slabs - real(whole)) * (sums[whole] - before);
}

}  // namespace

WorkMap::WorkMap(Partition partition, std::vector<WorkProfile> profiles)
    : partition_(std::move(partition)), sums_(std::move(profiles)) {
  for (WorkProfile& profile : sums_) {
    for (SlabWork& slabs : profile) std::partial_sum(slabs.begin(), slabs.end(), slabs.begin());
  }
}

double WorkMap::share(Index block, const Box& box, int axis) const {
  const Box owned = partition_.box(block);
  const Box part = owned.intersection(box);
  const SlabWork& sums = sums_[block][axis];
  const auto before = [&](Index position) {
    return sum_up_to(sums, kWorkSlabs * real(position - owned.low[axis]) / real(owned.extent(axis)));
  };
  return sums.back() > 0 ? (before(part.high[axis]) - before(part.low[axis])) / sums.back() : 0;
}

double WorkMap::work_in(const Box& box) const {
  double work = 0;
  for (const Index block : partition_.blocks_meeting(box))
    work += sums_[block][kX].back() * share(block, box, kX) * share(block, box, kY) * share(block, box, kZ);
  return work;
}

WorkMap::Line::Line(const WorkMap& map, const Box& box, int axis) {
  const Partition& partition = map.partition_;
  for (Index slot = 0; slot <= partition.split()[axis]; ++slot) starts_.push_back(partition.start(axis, slot));
  sums_.resize(partition.split()[axis] * kWorkSlabs);
  for (const Index block : partition.blocks_meeting(box)) {
    const double share = map.share(block, box, (axis + 1) % kAxes) * map.share(block, box, (axis + 2) % kAxes);
    const Index slot = std::ranges::lower_bound(starts_, partition.box(block).low[axis]) - starts_.begin();
    for (Index slab = 0; slab < kWorkSlabs; ++slab)
      sums_[slot * kWorkSlabs + slab] += share * map.sums_[block][axis][slab];
  }
  for (Index slab = kWorkSlabs; slab < std::ssize(sums_); ++slab)
    sums_[slab] += sums_[round_down(slab, kWorkSlabs) - 1];
}

double WorkMap::Line::before(Index position) const {
  const Index slot = std::upper_bound(starts_.begin(), starts_.end() - 1, position) - starts_.begin() - 1;
  const double slots = real(slot) + real(position - starts_[slot]) / real(starts_[slot + 1] - starts_[slot]);
  return sum_up_to(sums_, slots * kWorkSlabs);
}

}  // namespace halocell::simulation
