#include "simulation/balance/cut_choice.hpp"

#include <numeric>

namespace halocell::simulation {
namespace {

/// Cuts one axis while the others keep their cuts. Places along it are counted in grains, and the last may be long.
class AxisCutter {
 public:
  AxisCutter(const WorkMap& map, const Partition& partition, std::span<const double> slowness, const CutLimits& limits,
             int axis)
      : slowness_(slowness),
        slots_(partition.split()[axis]),
        size_(partition.start(axis, slots_)),
        grain_(limits.grain[axis]),
        end_(size_ / grain_),
        thinnest_(ceil_div(limits.thinnest[axis], grain_)),
        thickest_(slots_, real(size_)) {
    for (int before = 0; before < axis; ++before) stride_ *= partition.split()[before];
    for (Index block = 0; block < partition.blocks(); ++block) {
      Box box = partition.box(block);
      const Index slot = block / stride_ % slots_;
      const double face = real(box.cells()) / real(box.extent(axis));
      if (!limits.most_cells.empty()) thickest_[slot] = std::min(thickest_[slot], limits.most_cells[block] / face);
      box.high[axis] = size_;
      if (slot == 0) columns_.push_back({block, {map, box, axis}});
    }
  }

  /// By bisection on the time of the busiest device.
  std::optional<std::vector<Index>> cut() const {
    constexpr int kHalvings = 24;
    double enough = 0;
    for (Index slot = 0; slot < slots_; ++slot) enough = std::max(enough, 2 * time_of(slot, 0, end_));
    if (enough <= 0 || slots_ * thinnest_ > end_ || !cuts_within(enough, nullptr)) return std::nullopt;
    double too_little = 0;
    for (int i = 0; i < kHalvings; ++i) {
      const double time = (enough + too_little) / 2;
      (cuts_within(time, nullptr) ? enough : too_little) = time;
    }
    const std::vector<Index> earliest = earliest_ends(enough);
    const std::optional<std::vector<Index>> centred = cuts_within(enough, &earliest);
    return centred ? centred : cuts_within(enough, nullptr);
  }

 private:
  /// The blocks that are in line along the axis.
  struct Column {
    Index first_block = 0;
    WorkMap::Line work;
  };

  Index cell_at(Index place) const { return place == end_ ? size_ : place * grain_; }

  double time_of(Index slot, Index low, Index high) const {
    double time = 0;
    for (const auto& [first, work] : columns_)
      time =
          std::max(time, slowness_[first + slot * stride_] * (work.before(cell_at(high)) - work.before(cell_at(low))));
    return time;
  }

  /// The most grains, up to `most`, that a slot can take in this time from a place on, or back from it.
  Index reach(Index slot, Index from, bool backwards, Index most, double time) const {
    Index fitting = 0;
    while (fitting < most) {
      const Index grains = std::midpoint(most, fitting);
      const Index low = backwards ? from - grains : from;
      if (real(cell_at(low + grains) - cell_at(low)) <= thickest_[slot] && time_of(slot, low, low + grains) <= time) {
        fitting = grains;
      } else {
        most = grains - 1;
      }
    }
    return fitting;
  }

  /// Where each slot must end at the earliest, for those after it to manage the rest.
  std::vector<Index> earliest_ends(double time) const {
    std::vector<Index> ends(slots_, end_);
    for (Index slot = slots_ - 1; slot > 0; --slot)
      ends[slot - 1] = ends[slot] - reach(slot, ends[slot], true, ends[slot] - slot * thinnest_, time);
    return ends;
  }

  /// Each slot takes all that it can in this time, or with `earliest`, half of what it is free to take or leave.
  std::optional<std::vector<Index>> cuts_within(double time, const std::vector<Index>* earliest) const {
    std::vector<Index> cuts;
    Index at = 0;
    for (Index slot = 0; slot < slots_; ++slot) {
      const Index most = reach(slot, at, false, end_ - (slots_ - 1 - slot) * thinnest_ - at, time);
      if (most < thinnest_) return std::nullopt;
      at += earliest != nullptr ? std::midpoint(std::clamp((*earliest)[slot] - at, thinnest_, most), most) : most;
      cuts.push_back(cell_at(at));
    }
    cuts.pop_back();
    return at == end_ ? std::optional(cuts) : std::nullopt;
  }

  std::span<const double> slowness_;
  Index slots_;
  Index size_;
  Index grain_;
  Index end_;
  Index thinnest_;
  /// In cells, for each slot.
  std::vector<double> thickest_;
  /// From a block's number to that of the next along the axis.
  Index stride_ = 1;
  std::vector<Column> columns_;
};

/// Of all the devices in each slot along an axis, working together.
std::vector<double> slot_slowness(const Partition& partition, std::span<const double> slowness, int axis) {
  std::vector<double> slots(partition.split()[axis]);
  const Box all = Box::of_size(partition.split());
  for_each_point(all, [&](const Point& at) { slots[at[axis]] += 1 / slowness[all.index_of(at)]; });
  for (double& slot : slots) slot = 1 / slot;
  return slots;
}

bool has_room(const Partition& partition, const CutLimits& limits) {
  for (Index block = 0; block < std::ssize(limits.most_cells); ++block) {
    if (real(partition.box(block).cells()) > limits.most_cells[block]) return false;
  }
  return true;
}

}  // namespace

Cuts all_cuts(const Partition& partition) {
  Cuts cuts;
  for (int axis = 0; axis < kAxes; ++axis) {
    for (Index slot = 1; slot < partition.split()[axis]; ++slot) cuts[axis].push_back(partition.start(axis, slot));
  }
  return cuts;
}

Cuts choose_cuts(const Problem& problem, const WorkMap& map, std::span<const double> slowness,
                 const CutLimits& limits) {
  constexpr int kSweeps = 6;
  const Point& split = map.partition().split();
  const auto busiest_with = [&](const Cuts& cuts) {
    const Partition partition(problem, split, cuts);
    double time = 0;
    for (Index block = 0; block < partition.blocks(); ++block)
      time = std::max(time, slowness[block] * map.work_in(partition.box(block)));
    return time;
  };
  const auto improved = [&](Cuts cuts, int sweeps) {
    for (int turn = 0; turn < sweeps * kAxes; ++turn) {
      const int axis = kAxes - 1 - turn % kAxes;
      if (split[axis] == 1) continue;
      cuts[axis] = AxisCutter(map, Partition(problem, split, cuts), slowness, limits, axis).cut().value_or(cuts[axis]);
    }
    return cuts;
  };
  const Cuts present = all_cuts(map.partition());
  if (std::ranges::count(split, 1) >= kAxes - 1) return improved(present, 1);
  // Turns stop short where no one axis can do better. So they also start from each axis cut as if it were the only one.
  Cuts apart = present;
  for (int axis = 0; axis < kAxes; ++axis) {
    if (split[axis] == 1) continue;
    Point alone{1, 1, 1};
    alone[axis] = split[axis];
    const std::vector<double> slots = slot_slowness(map.partition(), slowness, axis);
    apart[axis] = AxisCutter(map, Partition(problem, alone), slots, {limits.grain, limits.thinnest}, axis)
                      .cut()
                      .value_or(present[axis]);
  }
  const Cuts first = improved(present, kSweeps);
  const Cuts second = improved(apart, kSweeps);
  return has_room(Partition(problem, split, second), limits) && busiest_with(second) < busiest_with(first) ? second
                                                                                                           : first;
}

}  // namespace halocell::simulation
