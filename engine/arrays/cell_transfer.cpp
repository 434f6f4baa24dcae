// Between a caller's array and a field's planes, whether those hold bits or whole values.
#include "engine/arrays/transfer.hpp"
#include "kernels/common/arguments.hpp"

namespace halocell::engine {
namespace {

enum class Way { kToArray, kToCells };

/// Those of a block that hold the elements which `values` has.
kernel::View planes_holding(const Plan& plan, const Block& block, const StoredArray& stored, const BoxValues& values) {
  kernel::View view = block.cells();
  if (plan.fields() == nullptr) return view;
  const Fields& fields = plan.fields()->fields();
  const int each = view.whole_words ? stored.field.type.words() : fields[stored.index].planes();
  const int first = (view.whole_words ? words_before(fields, stored.index) : planes_before(fields, stored.index)) +
                    values.first_element * each;
  view.planes = values.elements * each;
  view.words += view.widths.before(first) * view.plane_words / kWordBytes;
  for (kernel::u64* mask : {&view.widths.bytes, &view.widths.halves}) {
    *mask = first < 64 ? *mask >> first : 0;
    if (view.planes < 64) *mask &= (kernel::u64{1} << view.planes) - 1;
  }
  return view;
}

/// A value of 64 bits has a plane for each half. Past the 64th plane, a narrow one has a whole word.
void move_words(Way way, const kernel::View& view, const BoxValues& values, ArrayDevice& device) {
  const int halves = view.planes / values.elements;
  const Point& low = values.box.low;
  const Index cell = (low[kZ] - view.first_slice) * view.slice_words + view.cell_index(low[kY], low[kX]);
  for (int first = 0, end = 0; first < values.elements; first = end) {
    const int width = view.widths.of(first * halves);
    while (end < values.elements && view.widths.of(end * halves) == width) ++end;
    for (int half = 0; half < halves; ++half) {
      const kernel::NumberArray words{
          reinterpret_cast<char*>(view.words) + view.widths.offset(first * halves + half, view.plane_words, cell),
          {'u', width},
          {width, width * view.row_words, width * view.slice_words},
          view.plane_words * width * halves};
      kernel::NumberArray given = values.array;
      given.first += first * given.element_stride + half * kWordBytes;
      given.type = {'u', given.type.bytes / halves};
      device.convert({values.box, way == Way::kToCells ? given : words, 0, end - first},
                     way == Way::kToCells ? words : given);
    }
  }
}

/// The view lies in the device's memory.
void move_in_place(Way way, const kernel::View& view, const StoredArray& stored, const BoxValues& values,
                   ArrayDevice& device) {
  if (view.whole_words) return move_words(way, view, values, device);
  const kernel::NumbersInPlanes task{values.array,
                                     view,
                                     kernels::cuboid_of(values.box),
                                     values.elements,
                                     view.planes / values.elements,
                                     static_cast<Index>(stored.field.stored_range().low)};
  way == Way::kToCells ? device.run(kernel::PackTask{task}) : device.run(kernel::UnpackTask{task});
}

/// Cells travel between memories as they are stored, which for bit planes is far less than their values.
void move_cells(Way way, const Plan& plan, Block& block, const StoredArray& stored, const BoxValues& values,
                ArrayDevice& device) {
  const kernel::View cells = planes_holding(plan, block, stored, values);
  if (device.shares_memory_with(block)) return move_in_place(way, cells, stored, values, device);
  const CellFormat format{cells.planes, 1, cells.whole_words, cells.widths.bytes, cells.widths.halves};
  for_each_band(values.box, format.plain(), [&](const Box& band) {
    const Patch patch(band, format);
    std::byte* here = device.room_to_stage(patch.bytes());
    std::byte* there = block.access().scratch(patch.bytes());
    if (way == Way::kToArray) {
      block.access().copy(cells, kernels::view_of(patch, there), band);
      device.copy(here, there, patch.bytes(), &block);
    }
    move_in_place(way, kernels::view_of(patch, here), stored, values.within(band), device);
    if (way == Way::kToCells) {
      device.copy(there, here, patch.bytes(), &block);
      block.access().copy(kernels::view_of(patch, there), cells, band);
    }
  });
}

}  // namespace

void read_cells(const Plan& plan, Block& block, const StoredArray& stored, const BoxValues& to, ArrayDevice& device) {
  move_cells(Way::kToArray, plan, block, stored, to, device);
}

void write_cells(const Plan& plan, Block& block, const StoredArray& stored, const BoxValues& from,
                 ArrayDevice& device) {
  const BoxValues owned = from.within(block.owned());
  if (owned.box.empty()) return;
  if (from.array.type.is(stored.type())) return move_cells(Way::kToCells, plan, block, stored, owned, device);
  in_bands(owned, [&](const BoxValues& band) {
    const BoxValues typed = band.dense_at(device.room_to_convert(band.dense_bytes(stored.type())), stored.type());
    device.convert(band, typed.array);
    move_cells(Way::kToCells, plan, block, stored, typed, device);
  });
}

}  // namespace halocell::engine
