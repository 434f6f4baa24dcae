// What a C++ rule sees: its neighbours, its place, its parameters and random numbers. The rule's blocks become
// functions of one struct.
#pragma once

#include "kernels/common/templates/word_draws.hpp"
#include "kernels/fields/templates/field_convolution.hpp"

namespace halocell::kernel {

/// Where and when a cell is. Its place is on the grid itself, also for a ghost cell round a torus.
struct Place {
  Triple cell;
  u64 generation;
  FaultSlot slot;
  /// Of a stacked replica, whose cells count z from there.
  i64 first_slice;
};

HALOCELL_INLINE void fail_at(const Place& place, int line, const char* message) {
  report_fault(place.slot, Fault::kFailed, {place.cell.x, place.cell.y, place.first_slice + place.cell.z},
               place.generation, line, message);
}

/// How far along its row a cell finds the one that shows `dx` further.
HALOCELL_INLINE i64 cells_to(i64 x, int dx, i64 width) {
  if constexpr (!kWrapsRows) return dx;
  return dx < 0 && x + dx < 0 ? dx + width : dx > 0 && x + dx >= width ? dx - width : dx;
}

#define HALOCELL_PARAMETER(type, name, value) const type name;
struct ParameterValues {
  HALOCELL_PARAMETERS
};
#undef HALOCELL_PARAMETER

#define HALOCELL_PARAMETER(type, name, value) static_cast<type>(value),
HALOCELL_INLINE ParameterValues parameters_from(const double* values) { return {HALOCELL_PARAMETERS}; }
#undef HALOCELL_PARAMETER

template <class Array>
struct Innermost {
  using Type = Array;
};
template <class Element, int Length>
struct Innermost<Element[Length]> : Innermost<Element> {};

class Site {
 public:
  /// The blocks of a rule draw different numbers: each phase has its index for a stream, and the others have these.
  static constexpr int kStartStream = 14, kObservingStream = 15;
  static constexpr int kSites = 64;
  /// In place of a radius.
  static constexpr int kNoNeighbours = -1, kInBlock = -2;

  const int64_t x, y, z, width, height, depth, generation;
#if HALOCELL_READS_REPLICA
  const int64_t replica;
#endif

  HALOCELL_INLINE Site(const FieldGrid& grid, const FieldBox& box, i64 offset, const Place& place, u64 key, int stream,
                       int radius)
      : x(place.cell.x),
        y(place.cell.y),
        z(kDimensions == 3 ? place.cell.z : 0),
        width(grid.size.x),
        height(grid.size.y),
        depth(kDimensions == 3 ? grid.size.z : 1),
        generation(static_cast<int64_t>(place.generation)),
#if HALOCELL_READS_REPLICA
        replica(kStacking      ? place.first_slice / grid.size.z
                : kHasReplicas ? place.cell.z
                               : 0),
#endif
        layers_(grid, place.cell),
        words_(CellWords{box.from, box.plane_words, box.first_cell}.moved(offset)),
        row_cells_(box.row_cells),
        slice_cells_(box.slice_cells),
        after_constant_(place.first_slice - box.first_slice),
        place_(place),
        radius_(radius),
        stream_(stream),
        first_key_(key),
        key_(key + kKeyStep * (stream + 1)) {
  }

  /// With constant offsets, the check costs nothing.
  HALOCELL_INLINE Neighbour at(int dx, int dy = 0, int dz = 0, int line = __builtin_LINE()) const {
    const auto within = [&](int offset, int axis) {
      return axis < kDimensions ? offset >= -radius_ && offset <= radius_ : offset == 0;
    };
    if (!within(dx, 0) || !within(dy, 1) || !within(dz, 2)) {
      fail_at(place_, line,
              radius_ == kNoNeighbours ? "a start cannot read other cells"
              : radius_ == kInBlock    ? "a block's update cannot read other cells"
                                       : "at() reads beyond the declared RADIUS or DIMENSIONS");
      dx = dy = dz = 0;
    }
    const i64 slices = slices_to<kStacking>(z, dz, depth, after_constant_);
    return neighbour_in(words_.moved(slices * slice_cells_ + dy * row_cells_ + cells_to(x, dx, width)),
                        layers_.moved(dx, dy, dz));
  }

  /// Both add up in reading order.
  template <class Function>
  HALOCELL_INLINE auto sum_over(const Neighbourhood& cells, Function of, int line = __builtin_LINE()) const {
    const auto reach = [&](int axis) { return axis < kDimensions ? static_cast<int>(cells.radius) : 0; };
    decltype(0 + of(at(0))) total = 0;
    for_each_within(reach(2), [&](int dz) HALOCELL_INLINE_LAMBDA {
      for_each_within(reach(1), [&](int dy) HALOCELL_INLINE_LAMBDA {
        for_each_within(reach(0), [&](int dx) HALOCELL_INLINE_LAMBDA {
          if (cells.has(dx, dy, dz)) total += of(at(dx, dy, dz, line));
        });
      });
    });
    return total;
  }
  template <class Weight, int Length, class Function>
  HALOCELL_INLINE auto sum_over(const Weight (&weights)[Length], Function of, int line = __builtin_LINE()) const {
    decltype(0 + typename Innermost<Weight>::Type{} * of(at(0))) total = 0;
    for_each_weight(weights, 0, 0, 0,
                    [&](auto weight, int dx, int dy, int dz) { total += weight * of(at(dx, dy, dz, line)); });
    return total;
  }

  /// False beyond any edge but a torus's.
  HALOCELL_INLINE bool inside(int dx, int dy = 0, int dz = 0) const {
    const auto on = [](bool dead, i64 place, i64 size) {
      return !dead || static_cast<u64>(place) < static_cast<u64>(size);
    };
    return on(kDeadX, x + dx, width) && on(kDeadY, y + dy, height) && on(kDeadZ, z + dz, depth);
  }

  /// The same seed must give the same cells in every release, so this is fixed: draw 4 g + i of a stream s is word i of
  /// Philox(the cell's index in reading order, generation) under the random key's key plus kKeyStep (16 g + s + 1).
  HALOCELL_INLINE uint32_t random_bits() {
    if (left_ == 0) {
      const Triple cell = drawing_cell();
      const u64 index = static_cast<CellIndex>((cell.z * height + cell.y) * width + cell.x);
      const u64 now = place_.generation;
      drawn_ = philox(Quad{{static_cast<u32>(index), static_cast<u32>(index >> 32), static_cast<u32>(now),
                            static_cast<u32>(now >> 32)}},
                      key_);
      key_ += 16 * kKeyStep;
      left_ = 4;
    }
    const u32 bits = drawn_.word[0];
    drawn_ = {{drawn_.word[1], drawn_.word[2], drawn_.word[3], 0}};
    --left_;
    return bits;
  }

  /// From 0 up to, but not at, 1. In a rule with ranges, each call in the text has been given its site.
  template <int CallSite = kSites - 1>
  HALOCELL_INLINE float random() {
    return static_cast<float>(
               static_cast<int>(draws_for_words() ? next_draw(CallSite).uniform() : random_bits() >> 8)) *
           0x1p-24F;
  }
  template <int CallSite = kSites - 1>
  HALOCELL_INLINE bool chance(double probability) {
    return draws_for_words() ? next_draw(CallSite).chance(probability) : random_bits() + 0.5 <= probability * 0x1p32;
  }
  template <int CallSite = kSites - 1>
  HALOCELL_INLINE int random_below(int bound, int line = __builtin_LINE()) {
    if (bound < 1) fail_at(place_, line, "random_below() needs a bound of at least 1");
    if (bound < 1) bound = 1;
    if (draws_for_words() && bound <= kMaxGroupBound) return next_draw(CallSite).below(bound);
    return static_cast<int>(u64{random_bits()} * bound >> 32);
  }

  /// Ends the run with this message, once the phase is over.
  HALOCELL_INLINE void fail(const char* message, int line = __builtin_LINE()) const { fail_at(place_, line, message); }

 private:
  static constexpr u64 kKeyStep = 0x9E3779B97F4A7C15;

  HALOCELL_INLINE bool draws_for_words() const { return kIsRanged && stream_ < kStartStream; }

  /// A block draws as its last cell, which is never before a dead edge.
  HALOCELL_INLINE Triple drawing_cell() const {
    const auto along = [&](int axis, bool dead, i64 place, i64 size) {
      return radius_ != kInBlock || axis >= kDimensions ? place : dead || place + 1 < size ? place + 1 : 0;
    };
    return {along(0, kDeadX, x, width), along(1, kDeadY, y, height), along(2, kDeadZ, z, depth)};
  }

  HALOCELL_INLINE CellDraw next_draw(int site) {
    const u32 count = counts_[kIsRanged ? site : 0]++;
    const Triple cell = drawing_cell();
    const auto group =
        static_cast<u64>((cell.z * (height + 1) + cell.y) * (width / kGroupCells + 1) + cell.x / kGroupCells);
    return {{static_cast<u32>(group), static_cast<u32>(group >> 32) + draw_tag(stream_, site, count % 64),
             place_.generation},
            round_keys(first_key_ - kKeyStep * (count / 64)),
            static_cast<int>(cell.x % kGroupCells)};
  }

  /// Left alone, a GPU's compiler keeps even a short loop, and with it the check of each offset.
  template <class Visit>
  static HALOCELL_INLINE void for_each_within(int reach, const Visit& visit) {
    if (kRadius <= 2 && reach <= kRadius) {
      HALOCELL_UNROLL
      for (int offset = -kRadius; offset <= kRadius; ++offset) {
        if (offset >= -reach && offset <= reach) visit(offset);
      }
    } else {
      for (int offset = -reach; offset <= reach; ++offset) visit(offset);
    }
  }

  /// The last index runs along x, and the middle of each is the cell itself.
  template <class Weight, class Visit>
  static HALOCELL_INLINE void for_each_weight(const Weight& weight, int dx, int dy, int dz, const Visit& visit) {
    visit(weight, dx, dy, dz);
  }
  template <class Weight, int Length, class Visit>
  static HALOCELL_INLINE void for_each_weight(const Weight (&weights)[Length], int dx, int dy, int /*dz*/,
                                              const Visit& visit) {
    for (int i = 0; i < Length; ++i) for_each_weight(weights[i], i - Length / 2, dx, dy, visit);
  }

  LayerCell layers_;
  CellWords words_;
  i64 row_cells_;
  i64 slice_cells_;
  i64 after_constant_;
  Place place_;
  int radius_;
  int stream_;
  u64 first_key_;
  u32 counts_[kIsRanged ? kSites : 1] = {};
  u64 key_;
  Quad drawn_{};
  int left_ = 0;
};

/// What a COLOUR returns. Each is from 0 to 1.
struct Rgb {
  double red, green, blue;

  template <class Red, class Green, class Blue>
  HALOCELL_INLINE Rgb(Red r, Green g, Blue b) : red(part(r)), green(part(g)), blue(part(b)) {}
  /// As 0x228b22.
  HALOCELL_INLINE Rgb(u32 hex) : Rgb((hex >> 16 & 255) / 255.0, (hex >> 8 & 255) / 255.0, (hex & 255) / 255.0) {}

 private:
  static HALOCELL_INLINE double part(double value) { return value < 0 ? 0 : value > 1 ? 1 : value; }
};

/// What a phase sets.
template <int Phase, bool IsBlock = Phase == kSchemePhase&& kScheme == kMargolus>
struct Updated {
  using Type = Cell;
};
template <int Phase>
struct Updated<Phase, true> {
  using Type = Cell[1 << kDimensions];
};

}  // namespace halocell::kernel

namespace halocell::rule {

using kernel::Cell;
using kernel::Neighbour;

struct Blocks : kernel::Site, kernel::ParameterValues {
  HALOCELL_INLINE void block_start(Cell& cell);
  HALOCELL_INLINE void block_from_state(Cell& cell, int state);
  HALOCELL_INLINE double block_picture(const Neighbour& cell);
  HALOCELL_INLINE kernel::Rgb block_colour(const Neighbour& cell);
#define HALOCELL_PHASE(name, index, radius) HALOCELL_INLINE void phase_##name(kernel::Updated<index>::Type& cell);
  HALOCELL_PHASES
#undef HALOCELL_PHASE
#define HALOCELL_OBSERVABLE(name, index) HALOCELL_INLINE double observable_##name(const Neighbour& cell);
  HALOCELL_OBSERVABLES
#undef HALOCELL_OBSERVABLE
  // The weights are not inline, so that a compiler looks for a missing return in them too.
#define HALOCELL_CONVOLUTION(name, index)                                                              \
  double weight_of_##name(int dx, int dy, int dz, double distance);                                    \
  HALOCELL_INLINE kernel::Convolution<index>::Real name(int line = __builtin_LINE()) const {           \
    return (known_sums_.which >> (index)&1) != 0                                                       \
               ? known_sums_.values[index]                                                             \
               : kernel::convolved<kernel::Convolution<index>>(static_cast<const Site&>(*this), line); \
  }
  HALOCELL_CONVOLUTIONS
#undef HALOCELL_CONVOLUTION

  kernel::KnownSums known_sums_;
};

#define DIMENSIONS(...)
#define RADIUS(...)
#define FIELD(...)
#define PARAMETER(...)
#define START void Blocks::block_start(Cell& cell)
#define FROM_STATE void Blocks::block_from_state(Cell& cell, int state)
#define PHASE(name, ...) void Blocks::phase_##name(Cell& cell)
#if HALOCELL_HAS_BLOCKS
#define UPDATE(...) void Blocks::phase_update(Cell(&block)[1 << kernel::kDimensions])
#elif HALOCELL_HAS_SCHEME
#define UPDATE(...) void Blocks::phase_update(Cell& cell)
#else
#define UPDATE void Blocks::phase_update(Cell& cell)
#endif
#define MEAN(name) double Blocks::observable_##name(const Neighbour& cell)
#define TOTAL(name) double Blocks::observable_##name(const Neighbour& cell)
#define PICTURE(...) double Blocks::block_picture(const Neighbour& cell)
#define HALOCELL_WEIGHTS(name) double Blocks::weight_of_##name(int dx, int dy, int dz, double distance)
#define HALOCELL_COLOUR kernel::Rgb Blocks::block_colour(const Neighbour& cell)

#include "kernels/generated_include.hpp"

}  // namespace halocell::rule
