// The sums that a device makes of its cells, made on the host of tiles.
#include "device/host/host_device.hpp"
#include "engine/tiles.hpp"
#include "kernels/common/arguments.hpp"
#include "kernels/utility/task_runner.hpp"
#include "kernels/utility/templates/cell_tasks.hpp"

namespace halocell::engine {
namespace {

/// For tasks that only read.
kernel::View view_of(const Tile& tile) {
  kernel::View view = kernels::view_of(tile.patch(), const_cast<Word*>(tile.words().data()));
  view.shift = 0;  // It is so already. Said here, the compiler drops the work of interleaving.
  return view;
}

}  // namespace

Totals totals_of(const Tile& tile, const Box& box) {
  kernel::Totals totals{};
  HostStream stream(1);
  kernels::make_host_task_runner()->run(
      stream, kernel::TotalsTask{view_of(tile), kernels::bits_of(box, view_of(tile)), true, &totals});
  return {totals.population, totals.checksum()};
}

Totals combined(const Totals& a, const Totals& b) {
  return {a.population + b.population, kernel::reduce_checksum(a.checksum + b.checksum)};
}

void sum_over_ranks(std::span<Totals> all_totals, const comm::World& world) {
  std::vector<std::uint64_t> sums;
  for (const Totals& totals : all_totals) {
    const kernel::Totals mine = kernel::PartialTotals{totals.population, totals.checksum}.totals();
    sums.insert(sums.end(), {mine.population, mine.checksum_low, mine.checksum_high});
  }
  world.sum(sums);
  const std::uint64_t* sum = sums.data();
  for (Totals& totals : all_totals) {
    totals = {sum[0], kernel::Totals{sum[0], sum[1], sum[2]}.checksum()};
    sum += 3;
  }
}

void add_density(const Tile& tile, DensityMap& map) {
  const Box pixels = map.pixels_of(tile.box());
  std::vector<kernel::u64> counts(pixels.cells());
  const kernel::DensityTask task{view_of(tile),      kernels::rectangle_of(tile.box()),
                                 map.window.low[kX], map.window.low[kY],
                                 map.scale,          kernels::rectangle_of(pixels),
                                 counts.data(),      map.weights.empty() ? nullptr : map.weights.data()};
  for (Index row = 0; row < task.rows(); ++row) {
    for (Index column = 0; column < task.columns(); ++column) {
      task(0, row, column);
      map.counts[(pixels.low[kY] + row) * map.width + pixels.low[kX] + column] += counts[row * task.columns() + column];
    }
  }
}

}  // namespace halocell::engine
