#include "plan/memory.hpp"

#include <set>

namespace halocell {
namespace {

/// One slot along x for each way in which a block's edges, margins and slabs of the shell fall among the runs of a row.
std::set<Index> unlike_columns(const Plan& plan) {
  const Partition& partition = plan.partition();
  const Index count = partition.split()[kX];
  const Index run = plan.format().run_cells();
  const Index margin = plan.margin()[kX];
  std::set<Index> columns{0, count / 2, count - 1};
  if (margin > partition.thinnest(kX)) return columns;  // Such blocks are slow to plan, and are nearly all margin.
  std::set<std::vector<Index>> seen;
  // The wider blocks come first. Among those of one width, the ways repeat after a run's length of them.
  for (const Index first : {Index{1}, std::max<Index>(plan.problem().size[kX] % count, 1)}) {
    for (Index slot = first; slot < std::min(first + run, count); ++slot) {
      const Box box = partition.box(slot);
      const Index origin = round_down(box.low[kX], run);
      std::vector<Index> way;
      for (const Index margins : {-1, 0, 1, 2}) {
        for (const Index cut : {box.low[kX] + margins * margin, box.high[kX] - margins * margin}) {
          way.insert(way.end(), {round_down(cut, run) - origin, round_up(cut, run) - origin});
        }
      }
      if (seen.insert(way).second) columns.insert(slot);
    }
  }
  return columns;
}

}  // namespace

Index bytes_per_device(const Plan& plan) {
  const Point& split = plan.partition().split();
  Index bytes = 0;
  if (plan.partition().cuts() != Cuts{}) {
    for (Index block = 0; block < plan.partition().blocks(); ++block)
      bytes = std::max(bytes, plan.block(block).bytes());
    return bytes;
  }
  const std::set<Index> columns = unlike_columns(plan);
  // The first layers are the thickest, and by a dead edge those further in have more neighbours.
  const auto layers = [&](int axis) {
    const Index inside = ceil_div(plan.margin()[axis], plan.partition().thinnest(axis));
    return std::set{Index{0}, std::min(inside, split[axis] / 2)};
  };
  for (const Index z : layers(kZ)) {
    for (const Index y : layers(kY)) {
      for (const Index x : columns) bytes = std::max(bytes, plan.block((z * split[kY] + y) * split[kX] + x).bytes());
    }
  }
  return bytes;
}

}  // namespace halocell
