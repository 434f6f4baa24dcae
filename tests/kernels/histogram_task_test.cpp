// The sums that measure a grid, against a count of one cell at a time.
#include "kernels/common/arguments.hpp"
#include "kernels/kernels.hpp"
#include "tests/support/cell_array.hpp"
#include "tests/support/on_device.hpp"

namespace halocell::test {
namespace {

using kernel::u64;
using Sums = std::vector<u64>;

constexpr Box kStored{{-128, -2, -2}, {384, 21, 4}};

Sums naive_sums(const CellArray& stored, const Box& box, const Box& live, int states, int bond_axes) {
  const CellArray cells = stored.cut(live.intersection(kStored));
  Sums sums(states);
  for_each_point(box, [&](const Point& cell) {
    if (cells.at(cell) != 0) ++sums[cells.at(cell)];
    for (int axis = 0; axis < bond_axes; ++axis) {
      Point next = cell;
      ++next[axis];
      if (cells.at(next) != cells.at(cell)) ++sums[0];
      if (cell[axis] == live.low[axis] && cells.at(cell) != 0) ++sums[0];
    }
  });
  return sums;
}

class HistogramTasks : public OnEachKind {
 protected:
  kernel::View store(const CellArray& cells, int states, int interleave) {
    const Patch patch(kStored, {static_cast<int>(std::bit_width(static_cast<unsigned>(states - 1))), interleave});
    cells_ = upload(cells.packed(patch));
    return kernels::view_of(patch, cells_.get());
  }

  template <class Task>
  void run(const Task& task) {
    if (!tasks_) tasks_ = kernels::load_task_runner(device(), KernelCache());
    tasks_->run(stream(), task);
  }

  Sums sums_of(kernel::HistogramTask task) {
    const auto count = static_cast<std::size_t>(task.parts() * task.states);
    const Buffer sums = device().allocate(count * sizeof(u64));
    task.sums = reinterpret_cast<u64*>(sums.get());
    run(task);
    return download<u64>(sums, count);
  }

  std::vector<kernel::Totals> totals_of(const kernel::View& view, const Box& box, bool replicas) {
    const Buffer totals = device().allocate(box.extent(kZ) * sizeof(kernel::Totals));
    run(kernel::TotalsTask{view, kernels::cuboid_of(box), true, reinterpret_cast<kernel::Totals*>(totals.get()),
                           replicas ? 1 : 0});
    return download<kernel::Totals>(totals, box.extent(kZ));
  }

 private:
  Buffer cells_;
  std::unique_ptr<kernels::TaskRunner> tasks_;
};
INSTANTIATE_TEST_SUITE_P(Cpu, HistogramTasks, ::testing::Values(DeviceKind::kCpu));
INSTANTIATE_TEST_SUITE_P(Gpu, HistogramTasks, ::testing::Values(DeviceKind::kCuda));

TEST_P(HistogramTasks, CountStatesAndUnlikeBondsWhateverLiesBeyondADeadEdge) {
  Dice dice(1);
  for (const int states : {2, 3, 5, 16, 29, 64, 256}) {
    const CellArray cells = CellArray::random(kStored, states, dice);
    for (const int interleave : {1, 2, 4}) {
      const kernel::View view = store(cells, states, interleave);
      for (int axes = 0; axes <= kAxes; ++axes) {
        // A block that touches the dead edges, or that lies within a torus.
        Box live = Box::of_size({dice.between(1, 380), dice.between(1, 20), dice.between(1, 3)});
        const Box box = dice.coin() ? live : dice.box_within(live);
        if (dice.between(0, 2) == 0) live = live.grown({1000, 1000, 1000});
        EXPECT_EQ(sums_of({view, kernels::cuboid_of(box), kernels::cuboid_of(live), states, axes}),
                  naive_sums(cells, box, live, states, axes))
            << states << " states, interleave " << interleave << ", " << axes << " axes";
      }
    }
  }
}

TEST_P(HistogramTasks, GiveEachReplicaTheSumsOfAGridOfItsOwn) {
  Dice dice(2);
  const Box box{{0, 0, 1}, {301, 19, 4}};
  const Box live = Box::of_size(box.high);
  for (const int states : {2, 29}) {
    const CellArray cells = CellArray::random(kStored, states, dice);
    const kernel::View view = store(cells, states, 2);
    const std::vector<kernel::Totals> totals = totals_of(view, box, true);
    Sums wanted;
    for (Index z = box.low[kZ]; z < box.high[kZ]; ++z) {
      for (const u64 sum : naive_sums(cells, box.slice(z), live, states, 2)) wanted.push_back(sum);
      kernel::View alone = view.slice(z);
      alone.first_slice = 0;
      const kernel::Totals own = totals_of(alone, box.slice(0), false).front();
      EXPECT_EQ(totals[z - 1].population, cells.cut(box.slice(z)).population());
      EXPECT_EQ(totals[z - 1].checksum(), own.checksum());
    }
    EXPECT_EQ(sums_of({view, kernels::cuboid_of(box), kernels::cuboid_of(live), states, 2, nullptr, 1}), wanted);
  }
}

}  // namespace
}  // namespace halocell::test
