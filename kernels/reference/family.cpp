#include "kernels/reference/family.hpp"

#include "base/error.hpp"
#include "compiler/ir/chance.hpp"
#include "device/host/host_device.hpp"
#include "kernels/common/arguments.hpp"
#include "kernels/common/stepper.hpp"
#include "kernels/common/templates/philox.hpp"

namespace halocell::kernels {
namespace {

/// A store of plain bits, a cell at a time.
class PlainCells {
 public:
  PlainCells(const Store& store, std::byte* buffer)
      : patch_(store.patch), plane_cells_(patch_.box().cells()), bytes_(buffer + store.offset_bytes) {}

  Index first_slice() const { return patch_.box().low[kZ]; }

  State get(const Point& cell) const {
    int state = 0;
    for (int plane = 0; plane < patch_.format().planes; ++plane) {
      const std::size_t bit = bit_index(plane, cell);
      state |= std::to_integer<int>(bytes_[bit / 8] >> bit % 8 & std::byte{1}) << plane;
    }
    return static_cast<State>(state);
  }

  void set(const Point& cell, State state) const {
    for (int plane = 0; plane < patch_.format().planes; ++plane) {
      const std::size_t bit = bit_index(plane, cell);
      bytes_[bit / 8] &= ~(std::byte{1} << bit % 8);
      bytes_[bit / 8] |= (std::byte{state} >> plane & std::byte{1}) << bit % 8;
    }
  }

 private:
  std::size_t bit_index(int plane, const Point& cell) const {
    return plane * plane_cells_ + patch_.box().index_of(cell);
  }

  Patch patch_;
  Index plane_cells_;
  std::byte* bytes_;
};

/// Puts a cell's random number together a digit at a time, as templates/chances.hpp defines it.
class PlainSite final : public Site {
 public:
  PlainSite(const Problem& problem, const Point& cell, std::uint64_t generation)
      : problem_(problem), cell_(cell), generation_(generation) {}

  std::uint32_t random(const Offset& offset) const override {
    const Point size = problem_.replica_size();
    Point at = place(offset);
    for (int axis = 0; axis < kAxes; ++axis) at[axis] -= round_down(at[axis], size[axis]);
    const auto word =
        static_cast<std::uint64_t>((at[kZ] * size[kY] + at[kY]) * ceil_div(size[kX], kWordBits) + at[kX] / kWordBits);
    const std::uint64_t key = random_key(problem_.replica(problem_.replica_at(cell_[kZ])).seed);
    std::uint32_t number = 0;
    for (std::uint64_t group = 0; group < 8; ++group) {
      const auto counter = std::bit_cast<kernel::Quad>(std::array{word | group << 60, generation_});
      for (const Word digits : kernel::philox(counter, key).word)
        number = 2 * number + (digits >> at[kX] % kWordBits & 1);
    }
    return number;
  }

  bool odd(const Offset& offset) const override {
    const Point at = place(offset);
    return (at[kX] + at[kY] + at[kZ]) % 2 != 0;
  }

  bool inside(const Offset& offset) const override {
    const Point at = place(offset);
    return problem_.live_box().contains(Box::of_size({1, 1, 1}).shifted(at)) &&
           (problem_.wraps(kZ) || at[kZ] < problem_.replica_depth());
  }

 private:
  /// Each replica is a grid of its own.
  Point place(const Offset& offset) const {
    return {cell_[kX] + offset.x, cell_[kY] + offset.y,
            (problem_.replicas ? cell_[kZ] % problem_.replica_depth() : cell_[kZ]) + offset.z};
  }

  const Problem& problem_;
  Point cell_;
  std::uint64_t generation_;
};

class ReferenceStepper final : public Stepper {
 public:
  explicit ReferenceStepper(Problem problem) : problem_(std::move(problem)) {}

  void take_parameters(const Problem& changed) override { problem_ = changed; }

  void advance(Stream& stream, const Pass& pass, std::byte* from, std::byte* to) override {
    // Stretches start at multiples of this, so that no two threads store to one byte.
    constexpr Index kStretchCells = 4096;
    for (const Sweep& sweep : pass.sweeps) {
      const bool random = problem_.rule->is_random();
      const std::uint64_t generation = random ? *generation_of(sweep.store, from) : 0;
      if (random) *generation_of(sweep.store, to) = generation + 1;
      replicas_ = problem_.replicas_at(static_cast<Index>(generation));
      const Box& region = sweep.region;
      const Index left = round_down(region.low[kX], kStretchCells);
      const Index across = ceil_div(region.high[kX] - left, kStretchCells);
      const Index rows = region.extent(kY);
      static_cast<HostStream&>(stream).parallel_for(across * rows * region.extent(kZ), [&](Index i, int /*thread*/) {
        const Point start{left + i % across * kStretchCells, region.low[kY] + i / across % rows,
                          region.low[kZ] + i / across / rows};
        const Box stretch = Box::of_size({kStretchCells, 1, 1}).shifted(start).intersection(region);
        advance_stretch(stretch, generation, PlainCells(sweep.store, from), PlainCells(sweep.store, to));
      });
    }
  }

 private:
  /// `stretch` is a part of one row.
  void advance_stretch(const Box& stretch, std::uint64_t generation, const PlainCells& from,
                       const PlainCells& to) const {
    Point reach{};
    std::fill_n(reach.begin(), problem_.dimensions(), problem_.rule->reach());
    const Box around = stretch.grown(reach);
    const Index first = round_down(stretch.low[kZ], problem_.replica_depth());
    std::vector<State> states(around.cells());
    for_each_point(around, [&](const Point& cell) {
      Point held = cell;
      if (problem_.is_stacked()) {
        const std::optional<Index> z = source_of(cell[kZ] - first, problem_.replica_depth(), problem_.boundaries[kZ]);
        held[kZ] = z ? first + *z : from.first_slice();
      }
      states[around.index_of(cell)] = from.get(held);
    });
    const Index row_stride = around.extent(kX);
    const Index slice_stride = row_stride * around.extent(kY);
    const RulePointer& rule = replicas_[problem_.replica_at(stretch.low[kZ]) * (problem_.replicas ? 1 : 0)].rule;
    for_each_point(stretch, [&](const Point& cell) {
      const PlainSite site(problem_, cell, generation);
      to.set(cell, rule->next(Neighbourhood(&states[around.index_of(cell)], row_stride, slice_stride, &site)));
    });
  }

  Problem problem_;
  std::vector<Replica> replicas_;
};

}  // namespace

bool ReferenceKernel::accepts(const KernelRequest& request) { return request.device.kind == DeviceKind::kReference; }

ReferenceKernel::ReferenceKernel(const KernelRequest& request) {
  if (request.config.value_or(KernelConfig{}) != KernelConfig{})
    throw InputError("the reference back end takes no kernel config");
}

Tiling ReferenceKernel::tile(const Plan& /*plan*/, const Box& region, int depth, int /*sharers*/) const {
  return {Patch(region.grown({depth, 0, 0}), {}).box(), 1, region.extent(kZ), 1, region.extent(kY)};
}

KernelCost ReferenceKernel::cost(const Plan& /*plan*/) const {
  throw InputError("the model has no terms for the reference back end");
}

PassWork ReferenceKernel::count(const Plan& /*plan*/, const Pass& /*pass*/) const {
  throw InputError("the model has no terms for the reference back end");
}

std::vector<Program> ReferenceKernel::programs(const Plan& /*plan*/, const DeviceDescription& /*device*/) const {
  return {};
}

std::unique_ptr<Stepper> ReferenceKernel::load(const Plan& plan, const std::vector<std::string>& /*binaries*/,
                                               Device& /*device*/) const {
  return std::make_unique<ReferenceStepper>(plan.problem());
}

}  // namespace halocell::kernels
