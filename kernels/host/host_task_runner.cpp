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

/// Between a row's ends plain words need no mask, and a host can add up their products and reduce once.
void tally_rows(const skeleton::TallyTask& task, Index first, Index end, skeleton::PartialTally& tally) {
  __extension__ using Wide = unsigned __int128;
  const skeleton::View& view = task.from;
  const Index inner = task.columns() - 2;
  if (view.shift != 0 || inner < 1) return run_rows(task, first, end, tally);
  const Index left = view.run_at(task.box.left) + 1;
  for (Index row = first; row < end; ++row) {
    const Index y = task.box.top + row;
    task(row, 0, tally);
    task(row, inner + 1, tally);
    const Word* words = view.address(0, y, left);
    std::uint64_t population = 0;
    for (Index i = 0; i < inner; ++i) {
      Word live = words[i];
      for (int plane = 1; plane < view.planes; ++plane) live |= words[plane * view.plane_words + i];
      population += std::popcount(live);
    }
    tally.population += population;
    for (int plane = 0; task.with_checksum && plane < view.planes; ++plane) {
      const skeleton::u64 hash = skeleton::row_hash(plane, y);
      Wide sum = tally.checksum;  // A row has at most 2^31 words, and each product is under 2^93.
      for (Index i = 0; i < inner; ++i)
        sum += Wide{words[plane * view.plane_words + i]} * skeleton::word_weight(hash, left + i);
      tally.checksum = static_cast<skeleton::u64>(sum % skeleton::kChecksumModulus);
    }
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
      tally_rows(task, first, end, part);
      const std::lock_guard lock(guard);
      whole = {whole.population + part.population, skeleton::reduce_checksum(whole.checksum + part.checksum)};
    });
    *task.totals = whole.totals();
  }
};

}  // namespace

std::unique_ptr<TaskRunner> make_host_task_runner() { return std::make_unique<HostTaskRunner>(); }

}  // namespace halocell
