// Where in the grid the work of a generation lies, as far as each block's sums along its axes tell.
#pragma once

#include <span>

#include "plan/partition.hpp"

namespace halocell::simulation {

inline constexpr int kWorkSlabs = 128;
/// A block's work in each of so many equally thick slabs along an axis. A cell that is computed counts 1.
using SlabWork = std::array<double, kWorkSlabs>;
/// Each axis has the same sum.
using WorkProfile = std::array<SlabWork, kAxes>;

class WorkMap {
 public:
  /// A profile for each block. Within a block, the work's place along one axis is taken to tell nothing of the others.
  WorkMap(Partition partition, std::vector<WorkProfile> profiles);

  const Partition& partition() const { return partition_; }
  double work_in(const Box& box) const;

  /// How the work of a box that spans the grid along an axis adds up along it.
  class Line {
   public:
    Line(const WorkMap& map, const Box& box, int axis);
    /// Of the cells before this one.
    double before(Index position) const;

   private:
    std::vector<Index> starts_;
    std::vector<double> sums_;
  };

 private:
  /// Of a block's work, the share that lies within the box's bounds along an axis.
  double share(Index block, const Box& box, int axis) const;

  Partition partition_;
  /// Each slab has the work of those before it too.
  std::vector<WorkProfile> sums_;
};

}  // namespace halocell::simulation
