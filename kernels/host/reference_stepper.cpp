// The plainest loop over a rule's plain meaning. It shares no code with circuits or skeletons.
#include "device/host_device.hpp"
#include "kernels/host/host_kernels.hpp"

namespace halocell {
namespace {

/// A store of plain bits, a cell at a time.
class PlainCells {
 public:
  PlainCells(const Store& store, std::byte* buffer) : patch_(store.patch), bytes_(buffer + store.offset_bytes) {}

  State get(Index x, Index y) const {
    int state = 0;
    for (int plane = 0; plane < patch_.format().planes; ++plane) {
      const std::size_t bit = bit_index(plane, x, y);
      state |= std::to_integer<int>(bytes_[bit / 8] >> bit % 8 & std::byte{1}) << plane;
    }
    return static_cast<State>(state);
  }

  void set(Index x, Index y, State state) const {
    for (int plane = 0; plane < patch_.format().planes; ++plane) {
      const std::size_t bit = bit_index(plane, x, y);
      bytes_[bit / 8] &= ~(std::byte{1} << bit % 8);
      bytes_[bit / 8] |= (std::byte{state} >> plane & std::byte{1}) << bit % 8;
    }
  }

 private:
  std::size_t bit_index(int plane, Index x, Index y) const {
    const Box& box = patch_.box();
    return (plane * box.extent(kY) + y - box.low[kY]) * box.extent(kX) + x - box.low[kX];
  }

  Patch patch_;
  std::byte* bytes_;
};

class ReferenceStepper final : public Stepper {
 public:
  explicit ReferenceStepper(Problem problem) : problem_(std::move(problem)) {}

  void advance(Stream& stream, const Pass& pass, std::byte* from, std::byte* to) override {
    constexpr Index kStretchCells = 4096;
    for (const Sweep& sweep : pass.sweeps) {
      const Box& region = sweep.region;
      static_cast<HostStream&>(stream).parallel_for(region.extent(kY), [&](Index row, int /*thread*/) {
        for (Index x = region.low[kX]; x < region.high[kX]; x += kStretchCells) {
          const Box stretch = Box::rectangle(x, region.low[kY] + row, kStretchCells, 1).intersection(region);
          advance_stretch(stretch, PlainCells(sweep.store, from), PlainCells(sweep.store, to));
        }
      });
    }
  }

 private:
  /// `stretch` is a part of one row.
  void advance_stretch(const Box& stretch, const PlainCells& from, const PlainCells& to) const {
    const Box around = stretch.grown(problem_.reach(1));
    const Box live = around.intersection(problem_.live_box());
    std::vector<State> states(around.cells());
    const auto at = [&](Index x, Index y) { return (y - around.low[kY]) * around.extent(kX) + x - around.low[kX]; };
    for (Index y = live.low[kY]; y < live.high[kY]; ++y) {
      for (Index x = live.low[kX]; x < live.high[kX]; ++x) states[at(x, y)] = from.get(x, y);
    }
    const Index y = stretch.low[kY];
    for (Index x = stretch.low[kX]; x < stretch.high[kX]; ++x) {
      to.set(x, y, problem_.rule->next(Neighbourhood(&states[at(x, y)], around.extent(kX))));
    }
  }

  Problem problem_;
};

}  // namespace

std::unique_ptr<Stepper> make_reference_stepper(const Problem& problem) {
  return std::make_unique<ReferenceStepper>(problem);
}

}  // namespace halocell
