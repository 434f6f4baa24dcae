// The GPU's entry points for the cell tasks. Any number of blocks along x is right; threads stride over the items.
#include "kernels/common/templates/atomics.hpp"
#include "kernels/utility/templates/between_passes.hpp"
#include "kernels/utility/templates/cell_tasks.hpp"
#include "kernels/utility/templates/histogram_task.hpp"
#include "kernels/utility/templates/survey_task.hpp"

using namespace halocell::kernel;

template <class Task, class... Extra>
HALOCELL_INLINE void for_each_item(const Task& task, Extra&... extra) {
  const i64 rows = task.rows();
  const i64 columns = task.columns();
  const i64 stride = i64{gridDim.x} * blockDim.x;
  const i64 thread = i64{blockIdx.x} * blockDim.x + threadIdx.x;
  const i64 slices = task.slices();
  if (thread >= slices * rows * columns) return;
  i64 slice = 0, slice_step = 0;
  i64 row = thread / columns, row_step = stride / columns;
  const i64 column_step = stride % columns;
  i64 column = thread % columns;
  // Flat grids are spared these divisions, as their copies lie on the critical path of short rounds.
  if (slices > 1) slice = row / rows, row %= rows, slice_step = row_step / rows, row_step %= rows;
  for (; slice < slices; slice += slice_step) {
    task(slice, row, column, extra...);
    column += column_step;
    row += row_step;
    if (column >= columns) column -= columns, ++row;
    if (row >= rows) row -= rows, ++slice;
  }
}

extern "C" __global__ void copy(const CopyTask* __restrict__ tasks, i64 count) {
  for (i64 i = blockIdx.y; i < count; i += gridDim.y) {
    const CopyTask task = tasks[i];
    for_each_item(task);
  }
}

extern "C" __global__ void survey(const SurveyTask* __restrict__ tasks, i64 count) {
  for (i64 i = blockIdx.y; i < count; i += gridDim.y) for_each_item(tasks[i]);
}

extern "C" __global__ void walls(const WallTask* __restrict__ tasks) {
  const WallTask task = tasks[blockIdx.y];
  for_each_item(task);
}

extern "C" __global__ void schedule(const ScheduleTask task) { for_each_item(task); }

extern "C" __global__ void soup(const SoupTask task) { for_each_item(task); }

extern "C" __global__ void density(const DensityTask task) { for_each_item(task); }

/// This and the histogram take a part for each blockIdx.y.
extern "C" __global__ void totals(const TotalsTask whole) {
  const TotalsTask task = whole.part(blockIdx.y);
  PartialTotals partial;
  for_each_item(task, partial);
  const Totals mine = partial.totals();
  add_to(&task.totals->population, mine.population);
  add_to(&task.totals->checksum_low, mine.checksum_low);
  add_to(&task.totals->checksum_high, mine.checksum_high);
}

/// NVRTC takes a generic lambda for a host function.
struct HistogramItems {
  const HistogramTask& task;

  template <int LowPlanes>
  HALOCELL_INLINE void operator()(PartialHistogram<LowPlanes>& partial) const {
    for_each_item(task, partial);
  }
};

/// Left alone, it takes so many registers that too few loads are in flight.
extern "C" __global__ void __launch_bounds__(256, 3) histogram(const HistogramTask whole) {
  const HistogramTask task = whole.part(blockIdx.y);
  task.count_group(blockIdx.z, HistogramItems{task}, [](u64* sum, u32 count) { add_to(sum, count); });
}
