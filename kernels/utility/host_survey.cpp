#include "kernels/utility/host_survey.hpp"

#include <array>
#include <vector>

namespace halocell::kernels {
namespace {

/// The rows from `first` to `end` of one slice, for a task that compares tiles of one run.
template <int Shift>
void compare_runs(const kernel::SurveyTask& task, Index slice, Index first, Index end) {
  using Run = std::array<kernel::u32, 1 << Shift>;
  const kernel::View now = task.cells.slice(task.box.front + slice);
  const kernel::View then = task.later.slice(task.box.front + slice);
  const int row_shift = task.height_shift - 5;
  kernel::u64* marks = task.marks_of(slice, first);
  for (Index column = 0; column < task.columns(); ++column) {
    const Index word = now.run_at(task.left) + (column << Shift);
    Run mask{};
    for (int i = 0; i < 1 << Shift; ++i) mask[i] = now.bits_within(task.box, word + i);
    kernel::u32 columns = 0;
    kernel::u32 rows = 0;
    for (int plane = 0; plane < now.planes; ++plane) {
      const kernel::u32* one = now.address(plane, task.box.top + first, word);
      const kernel::u32* other = then.address(plane, task.box.top + first, word);
      for (Index row = 0; row < end - first; ++row, one += now.row_words, other += then.row_words) {
        kernel::u32 differs = 0;
        for (int i = 0; i < 1 << Shift; ++i) differs |= (one[i] ^ other[i]) & mask[i];
        columns |= differs;
        rows |= static_cast<kernel::u32>(differs != 0) << (row >> row_shift);
      }
    }
    marks[column] |= kernel::u64{rows} << 32 | columns;
  }
}

void survey_rows(const kernel::SurveyTask& task, Index slice, Index first, Index end) {
  const kernel::View now = task.cells.slice(task.box.front + slice);
  const kernel::View then = task.later.slice(task.box.front + slice);
  if (!now.whole_words && task.calm_count == 0 && task.width_shift == 5 + now.shift)
    return (now.shift == 0   ? compare_runs<0>
            : now.shift == 1 ? compare_runs<1>
                             : compare_runs<2>)(task, slice, first, end);
  const kernel::SurveyTask own = task;  // No store can change a copy.
  kernel::u64* marks = own.marks_of(slice, first);
  for (Index row = first; row < end; ++row) {
    for (Index column = 0; column < own.columns(); ++column) {
      const kernel::u32 found = own.restless_in(now, then, row, column);
      if (found != 0) marks[column] |= found | own.row_mark(row);
    }
  }
}

}  // namespace

// A thread's turn is a row of tiles, whose marks are its own.
void survey_on_host(HostStream& stream, std::span<const kernel::SurveyTask> tasks) {
  std::vector<std::pair<const kernel::SurveyTask*, Index>> turns;
  for (const kernel::SurveyTask& task : tasks) {
    for (Index i = 0; i < task.tile_rows() * task.tile_slices(); ++i) turns.emplace_back(&task, i);
  }
  stream.parallel_for(std::ssize(turns), [&](Index turn, int /*thread*/) {
    const auto& [task, number] = turns[turn];
    const Index front = number / task->tile_rows() * task->depth;
    const Index top = number % task->tile_rows() << task->height_shift;
    for (Index slice = front; slice < std::min<Index>(front + task->depth, task->slices()); ++slice)
      survey_rows(*task, slice, top, std::min<Index>(top + (Index{1} << task->height_shift), task->rows()));
  });
}

}  // namespace halocell::kernels
