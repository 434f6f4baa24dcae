// Works a quantity out for each cell of a box, which is all that an analysis needs of a C++ rule.
#pragma once

#include "kernels/fields/templates/field_quantities.hpp"
#include "kernels/fields/templates/field_values_task.hpp"

namespace halocell::kernel {

HALOCELL_INLINE void evaluate(const FieldValuesTask& task, i64 /*part*/, i64 item) {
  const FieldBox& box = task.box;
  const Piece piece = piece_of(box, item);
  if (piece.slice >= box.extent.z) return;
  const Setting setting(task.grid, box, piece.slice);
  double* slice = task.values + piece.slice * box.extent.y * box.extent.x;
  for_each_cell<false>(setting, piece, [&](i64 offset, const Triple& place) {
    slice[(place.y - box.corner.y) * box.extent.x + place.x - box.corner.x] =
        quantity_at(setting, offset, place, task.quantity);
  });
}

}  // namespace halocell::kernel
