#include "driver/tile_sums.hpp"

#include "device/host_device.hpp"
#include "kernels/arguments.hpp"
#include "kernels/host/host_kernels.hpp"
#include "kernels/skeletons/cell_tasks.hpp"

namespace halocell {
namespace {

/// For tasks that only read.
skeleton::View view_of(const Tile& tile) {
  skeleton::View view = view_of(tile.patch(), const_cast<Word*>(tile.words().data()));
  view.shift = 0;  // It is so already. Said here, the compiler drops the work of interleaving.
  return view;
}

}  // namespace

void TileTally::add(const Tile& tile) {
  skeleton::Totals totals{};
  HostStream stream(1);
  make_host_task_runner()->run(stream,
                               skeleton::TallyTask{view_of(tile), bits_of(tile.box(), view_of(tile)), true, &totals});
  sum_ = {sum_.population + totals.population, skeleton::reduce_checksum(sum_.checksum + totals.checksum())};
}

Tally TileTally::total(const World& world) const {
  const skeleton::Totals mine = skeleton::PartialTally{sum_.population, sum_.checksum}.totals();
  std::array<std::uint64_t, 3> sums{mine.population, mine.checksum_low, mine.checksum_high};
  world.sum(sums);
  return {sums[0], skeleton::Totals{sums[0], sums[1], sums[2]}.checksum()};
}

void add_density(const Tile& tile, DensityMap& map) {
  const Box pixels = map.pixels_of(tile.box());
  std::vector<skeleton::u64> counts(pixels.cells());
  const skeleton::DensityTask task{
      view_of(tile), rectangle_of(tile.box()), map.window.low[kX], map.window.low[kY],
      map.scale,     rectangle_of(pixels),     counts.data(),      map.weights.empty() ? nullptr : map.weights.data()};
  for (Index row = 0; row < task.rows(); ++row) {
    for (Index column = 0; column < task.columns(); ++column) {
      task(0, row, column);
      map.counts[(pixels.low[kY] + row) * map.width + pixels.low[kX] + column] += counts[row * task.columns() + column];
    }
  }
}

}  // namespace halocell
