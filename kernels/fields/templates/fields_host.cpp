// The CPU's entry points for a C++ rule. Each takes some items of one part.
#include "kernels/fields/templates/fields.hpp"

// Flattening puts a rule's own functions into the loop over cells, which can then be vectorised.
#define HALOCELL_ENTRY(name, Task, function, attributes)                                              \
  extern "C" attributes void name(const void* task, long long part, long long first, long long end) { \
    for (long long item = first; item < end; ++item) {                                                \
      halocell::kernel::function(*static_cast<const halocell::kernel::Task*>(task), part, item);      \
    }                                                                                                 \
  }

#define HALOCELL_PHASE(name, index, radius) \
  HALOCELL_ENTRY(field_phase_##index, FieldPass, advance<index>, __attribute__((flatten)))
HALOCELL_PHASES
HALOCELL_ENTRY(field_start, StartTask, start, )
HALOCELL_ENTRY(field_sum, SumTask, sum, )
HALOCELL_ENTRY(field_draw, DrawTask, draw, )
HALOCELL_ENTRY(field_values, FieldValuesTask, evaluate, )
