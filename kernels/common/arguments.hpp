// From the plan's values to the plain structs that templates take.
#pragma once

#include <bit>
#include <cstddef>

#include "device/device.hpp"
#include "kernels/bit_sliced/templates/sweep.hpp"
#include "kernels/utility/templates/cell_tasks.hpp"
#include "plan/plan.hpp"

namespace halocell::kernels {

inline kernel::Rectangle rectangle_of(const Box& box) { return {box.low[kX], box.low[kY], box.high[kX], box.high[kY]}; }

inline kernel::Cuboid cuboid_of(const Box& box) { return {rectangle_of(box), box.low[kZ], box.high[kZ]}; }

inline kernel::Triple triple_of(const Point& point) { return {point[kX], point[kY], point[kZ]}; }

inline int stacking_of(const Problem& problem) {
  if (!problem.is_stacked()) return kernel::kNotStacked;
  return problem.wraps(kZ)                         ? kernel::kStackWraps
         : kind_of(problem.boundaries[kZ]).mirrors ? kernel::kStackMirrors
                                                   : kernel::kStackIsConstant;
}

/// As kernels take the grid's size: z counts replicas, unless they are stacked.
inline kernel::Triple size_of(const Problem& problem) {
  return triple_of(problem.is_stacked() ? problem.replica_size() : problem.size);
}

/// With x counted in bits, as the tasks that copy and sum take it.
inline kernel::Cuboid bits_of(Box box, const kernel::View& view) {
  for (Point* corner : {&box.low, &box.high}) (*corner)[kX] *= view.whole_words ? kWordBits : 1;
  return cuboid_of(box);
}

inline kernel::CopyTask copy_task(const kernel::View& from, const kernel::View& to, const Box& box,
                                  const Point& shift = {}) {
  return {from, to, bits_of(box, to), shift[kX] * (to.whole_words ? kWordBits : 1), shift[kY], shift[kZ]};
}

/// The host waits for it.
template <class Value>
Buffer upload(Device& device, Stream& stream, const std::vector<Value>& values) {
  if (values.empty()) return {};
  Buffer buffer = device.allocate(values.size() * sizeof(Value));
  stream.copy(buffer.get(), values.data(), values.size() * sizeof(Value));
  stream.synchronize();
  return buffer;
}

template <class Value>
Buffer upload(Device& device, const std::vector<Value>& values) {
  return values.empty() ? Buffer{} : upload(device, *device.make_stream(Device::Priority::kNormal), values);
}

inline kernel::View view_of(const Patch& patch, void* words) {
  return {.words = static_cast<Word*>(words),
          .first_word = patch.box().low[kX] / patch.format().word_cells(),
          .first_row = patch.box().low[kY],
          .first_slice = patch.box().low[kZ],
          .row_words = patch.row_words(),
          .slice_words = patch.slice_words(),
          .plane_words = patch.plane_words(),
          .planes = patch.format().planes,
          .shift = std::countr_zero(static_cast<unsigned>(patch.format().interleave)),
          .whole_words = patch.format().whole_words,
          .widths = {patch.format().byte_planes, patch.format().half_planes}};
}

inline kernel::View view_of(const Store& store, std::byte* buffer) {
  return view_of(store.patch, buffer + store.offset_bytes);
}

/// Where a store keeps the number of the generation that it holds, if its plan counts them.
inline kernel::u64* generation_of(const Store& store, std::byte* buffer) {
  return reinterpret_cast<kernel::u64*>(buffer + store.offset_bytes - kStoreHeadBytes);
}

/// The first word that a sweep covers.
inline Word* corner_of(const Sweep& sweep, std::byte* buffer) {
  const Point& low = sweep.tiling.cover.low;
  return view_of(sweep.store, buffer).slice(low[kZ]).address(0, low[kY], low[kX] / kWordBits);
}

inline kernel::SweepArguments sweep_arguments(const Sweep& sweep, const Box& live, std::byte* from, std::byte* to) {
  const Box& cover = sweep.tiling.cover;
  return {.from = corner_of(sweep, from),
          .to = corner_of(sweep, to),
          .row_words = sweep.store.patch.row_words(),
          .slice_words = sweep.store.patch.slice_words(),
          .plane_words = sweep.store.patch.plane_words(),
          .words = cover.extent(kX) / kWordBits,
          .rows = cover.extent(kY),
          .live = rectangle_of(live.shifted(Point{} - cover.low)),
          .columns = sweep.tiling.columns,
          .layers = sweep.tiling.layers,
          .bands = sweep.tiling.bands,
          .band_rows = static_cast<int>(sweep.tiling.band_rows)};
}

inline kernel::PassArguments pass_arguments(const Pass& pass, const Box& live, std::byte* from, std::byte* to) {
  kernel::PassArguments arguments{.generations = pass.generations};
  for (std::size_t i = 0; i < pass.sweeps.size(); ++i)
    arguments.sweeps[i] = sweep_arguments(pass.sweeps[i], live, from, to);
  return arguments;
}

/// Of any of its sweeps, which a launch must have threads for.
inline Index most_pieces(const Pass& pass) {
  Index most = 0;
  for (const Sweep& sweep : pass.sweeps) most = std::max(most, sweep.tiling.pieces());
  return most;
}

}  // namespace halocell::kernels
