#include <mutex>
#include <span>

#include "device/host_device.hpp"
#include "kernels/host/host_kernels.hpp"

namespace halocell {
namespace {

/// Hands out whole rows, so that no two threads store to one word, and enough of them to be worth a thread.
template <class Rows>
void for_each_group_of_rows(Stream& stream, Index rows, Index words_per_row, const Rows& visit) {
  const Index group_rows = host_group_rows(words_per_row);
  static_cast<HostStream&>(stream).parallel_for(ceil_div(rows, group_rows), [&](Index group, int /*thread*/) {
    visit(group * group_rows, std::min((group + 1) * group_rows, rows));
  });
}

/// Takes the task by value, so that the compiler need not fear that a store changes it.
template <class Task, class... Extra>
void run_rows(const Task task, Index first, Index end, Extra&... extra) {
  const Index columns = task.columns();
  for (Index row = first; row < end; ++row) {
    for (Index column = 0; column < columns; ++column) task(row, column, extra...);
  }
}

template <class Task>
void run_all(Stream& stream, const Task& task, Index words_per_item) {
  for_each_group_of_rows(stream, task.rows(), task.columns() * words_per_item,
                         [&](Index first, Index end) { run_rows(task, first, end); });
}

/// Whole words that need no shift are the bulk of any halo that crosses rows.
void copy_rows(const skeleton::CopyTask& task, Index first, Index end) {
  constexpr Index kWorthwhileWords = 4;
  const Index left = ceil_div(task.box.left, kWordBits);
  const Index words = round_down(task.box.right, kWordBits) / kWordBits - left;
  if (task.from.shift != 0 || task.to.shift != 0 || task.dx % kWordBits != 0 || words < kWorthwhileWords) {
    return run_rows(task, first, end);
  }
  for (Index row = first; row < end; ++row) {
    const Index y = task.box.top + row;
    task(row, 0);
    for (int plane = 0; plane < task.to.planes; ++plane) {
      std::copy_n(task.from.address(plane, y + task.dy, left + task.dx / kWordBits), words,
                  task.to.address(plane, y, left));
    }
    task(row, task.columns() - 1);
  }
}

class HostTaskRunner final : public TaskRunner {
 public:
  void run(Stream& stream, const CopyBatch& batch) override {
    for (const auto& task : std::span(reinterpret_cast<const skeleton::CopyTask*>(batch.tasks.get()), batch.count)) {
      for_each_group_of_rows(stream, task.rows(), task.columns(),
                             [&](Index first, Index end) { copy_rows(task, first, end); });
    }
  }

  void run(Stream& stream, const skeleton::SoupTask& task) override { run_all(stream, task, 4); }
  void run(Stream& stream, const skeleton::DensityTask& task) override { run_all(stream, task, task.scale); }

  void run(Stream& stream, const skeleton::TallyTask& task) override {
    std::mutex guard;
    skeleton::PartialTally whole;
    for_each_group_of_rows(stream, task.rows(), task.columns(), [&](Index first, Index end) {
      skeleton::PartialTally part;
      run_rows(task, first, end, part);
      const std::lock_guard lock(guard);
      whole = {whole.population + part.population, skeleton::reduce_checksum(whole.checksum + part.checksum)};
    });
    *task.totals = whole.totals();
  }
};

}  // namespace

std::unique_ptr<TaskRunner> make_host_task_runner() { return std::make_unique<HostTaskRunner>(); }

}  // namespace halocell
