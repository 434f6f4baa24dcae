// Sums a quantity over each pixel's cells, or takes that of the first.
#pragma once

#include "kernels/fields/templates/field_quantities.hpp"

namespace halocell::kernel {

HALOCELL_INLINE void draw(const DrawTask& task, i64 /*part*/, i64 item) {
  const i64 across = task.pixels.right - task.pixels.left;
  const i64 row = task.pixels.top + item / across;
  if (row >= task.pixels.bottom) return;
  const FieldBox& box = task.box;
  const i64 left = task.x + (task.pixels.left + item % across) * task.side - box.corner.x;
  const i64 top = task.y + row * task.side - box.corner.y;
  const i64 side = task.scale < 0 ? 1 : task.side;
  const Piece square{
      {greatest(left, 0), greatest(top, 0), least(left + side, box.extent.x), least(top + side, box.extent.y)}, 0};
  const Setting setting(task.grid, box, 0);
  i64 result = 0;
  double value = 0;  // GCC 12 crashes on taking its bits within the loop, for an int and a float.
  for_each_cell<false>(setting, square, [&](i64 offset, const Triple& place) {
    value = quantity_at(setting, offset, place, task.quantity);
    result =
        task.scale <= 0 ? greatest(result, scale_of(value)) : result + fixed_point(value, task.scale, DrawTask::kBits);
  });
  task.results[item] = task.scale < 0 ? same_bits<i64>(value) : result;
}

}  // namespace halocell::kernel
