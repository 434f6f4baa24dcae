// What the host hands to the fields template for an analysis.
#pragma once

#include "kernels/fields/templates/field_tasks.hpp"

namespace halocell::kernel {

/// Puts a quantity of each cell of the box into `values`, in reading order. An item is a piece.
struct FieldValuesTask {
  FieldGrid grid;
  FieldBox box;
  int quantity;
  double* values;
};

}  // namespace halocell::kernel
