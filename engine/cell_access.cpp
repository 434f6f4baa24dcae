#include "engine/cell_access.hpp"

#include <algorithm>
#include <functional>

#include "compiler/ir/chance.hpp"
#include "kernels/common/arguments.hpp"

namespace halocell::engine {

CellAccess::CellAccess(Device& device, Stream& stream, kernels::TaskRunner& tasks)
    : device_(device), stream_(stream), tasks_(tasks), single_copy_{device.allocate(sizeof(kernel::CopyTask)), 1} {}

kernels::CopyBatch CellAccess::upload(const std::vector<kernel::CopyTask>& copies) {
  kernels::CopyBatch batch{kernels::upload(device_, stream_, copies), std::ssize(copies)};
  for (const auto& task : copies) batch.most_items = std::max<Index>(batch.most_items, items_of(task));
  return batch;
}

void CellAccess::copy(const kernel::CopyTask& task) {
  single_task_ = task;
  stream_.copy(single_copy_.tasks.get(), &single_task_, sizeof task);
  single_copy_.most_items = items_of(task);
  tasks_.run(stream_, single_copy_);
}

void CellAccess::copy(const kernel::View& from, const kernel::View& to, const Box& box) {
  copy(kernels::copy_task(from, to, box));
  stream_.synchronize();
}

void CellAccess::download(void* to, std::size_t bytes) {
  stream_.copy(to, scratch_.get(), bytes);
  stream_.synchronize();
}

void CellAccess::seed(const kernel::View& cells, const Box& box, const Soup& soup) {
  tasks_.run(stream_, kernel::SoupTask{cells, kernels::cuboid_of(box), soup.seed, threshold_of(soup.density)});
  stream_.synchronize();
}

void CellAccess::write(const kernel::View& cells, const Box& box, const Tile& tile) {
  std::byte* plain = scratch_.reserve(tile.words().size_bytes());
  stream_.copy(plain, tile.words().data(), tile.words().size_bytes());
  kernel::View from = kernels::view_of(tile.patch(), plain);
  if (tile.box().extent(kZ) == 1) from.slice_words = 0;
  kernel::View to = cells;
  to.planes = from.planes;
  copy(kernels::copy_task(from, to, box));
  stream_.synchronize();
}

Tile CellAccess::read(const kernel::View& cells, const Box& box) {
  Tile tile(box, CellFormat{cells.planes, 1, cells.whole_words});
  read(cells, tile);
  return tile;
}

void CellAccess::read(const kernel::View& cells, Tile& tile) {
  const std::size_t bytes = tile.words().size_bytes();
  std::byte* plain = scratch_.reserve(bytes);
  stream_.zero(plain, bytes);
  copy(kernels::copy_task(cells, kernels::view_of(tile.patch(), plain), tile.box()));
  download(tile.words().data(), bytes);
}

void CellAccess::add_density(const kernel::View& cells, const Box& box, DensityMap& map) {
  const Box pixels = map.pixels_of(box);
  std::vector<std::uint64_t> counts(pixels.cells());
  const std::size_t bytes = std::span(counts).size_bytes();
  const std::size_t weight_bytes = std::span(map.weights).size_bytes();
  std::byte* memory = scratch_.reserve(bytes + weight_bytes);
  if (weight_bytes > 0) stream_.copy(memory + bytes, map.weights.data(), weight_bytes);
  tasks_.run(stream_, kernel::DensityTask{
                          cells.slice(box.low[kZ]), kernels::rectangle_of(box), map.window.low[kX], map.window.low[kY],
                          map.scale, kernels::rectangle_of(pixels), reinterpret_cast<kernel::u64*>(memory),
                          weight_bytes > 0 ? reinterpret_cast<const kernel::u32*>(memory + bytes) : nullptr});
  download(counts.data(), bytes);
  auto count = counts.begin();
  for (Index y = pixels.low[kY]; y < pixels.high[kY]; ++y) {
    for (Index x = pixels.low[kX]; x < pixels.high[kX]; ++x) map.counts[y * map.width + x] += *count++;
  }
}

std::byte* CellAccess::zeroed_sums(std::size_t bytes) {
  sum_bytes_ = bytes;
  stream_.zero(scratch_.reserve(bytes), bytes);
  return scratch_.get();
}

void CellAccess::start_totals(const kernel::View& cells, const Box& box, bool with_checksum, Index part_slices,
                              bool bits_as_words) {
  kernel::TotalsTask task{cells, kernels::bits_of(box, cells), with_checksum, nullptr, part_slices, bits_as_words};
  task.totals = reinterpret_cast<kernel::Totals*>(zeroed_sums(task.parts() * sizeof(kernel::Totals)));
  tasks_.run(stream_, task);
}

void CellAccess::finish_totals(std::span<std::uint64_t> sums) {
  std::vector<kernel::Totals> parts(sum_bytes_ / sizeof(kernel::Totals));
  download(parts.data(), sum_bytes_);
  auto sum = sums.begin();
  for (const kernel::Totals& part : parts) {
    // Reduced again, so that the halves have room to be summed over any number of devices.
    const kernel::Totals totals = kernel::PartialTotals{part.population, part.checksum()}.totals();
    for (const kernel::u64 value : {totals.population, totals.checksum_low, totals.checksum_high}) *sum++ += value;
  }
}

void CellAccess::start_histogram(const kernel::View& cells, const Box& box, const Problem& problem, bool with_bonds) {
  kernel::HistogramTask task{.from = cells,
                             .box = kernels::cuboid_of(box),
                             .live = kernels::cuboid_of(problem.live_box()),
                             .states = problem.rule->states(),
                             .bond_axes = with_bonds ? problem.dimensions() : 0,
                             .sums = nullptr,
                             .part_slices = problem.replicas ? problem.replica_depth() : 0};
  std::ranges::transform(problem.boundaries, task.beyond, [](const Boundary& edge) {
    return kind_of(edge).mirrors ? kernel::HistogramTask::kMirror : static_cast<int>(edge.value);
  });
  task.sums = reinterpret_cast<kernel::u64*>(zeroed_sums(task.parts() * task.states * sizeof(kernel::u64)));
  tasks_.run(stream_, task);
}

void CellAccess::finish_histogram(std::span<std::uint64_t> sums) {
  std::vector<std::uint64_t> counts(sum_bytes_ / sizeof(std::uint64_t));
  download(counts.data(), sum_bytes_);
  std::transform(counts.begin(), counts.end(), sums.begin(), sums.begin(), std::plus{});
}

}  // namespace halocell::engine
