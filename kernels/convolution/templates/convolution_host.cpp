// The CPU's entry points for a rule with convolutions. All but its phases are those of any C++ rule.
#include "kernels/convolution/templates/convolution_sweep.hpp"

#define HALOCELL_PHASE(name, index, radius)                                                                       \
  extern "C" __attribute__((flatten)) void field_phase_##index(const void* pass, long long part, long long first, \
                                                               long long end) {                                   \
    for (long long item = first; item < end; ++item)                                                              \
      halocell::kernel::sweep<index>(*static_cast<const halocell::kernel::FieldPass*>(pass), part, item);         \
  }
HALOCELL_PHASES
#undef HALOCELL_PHASE

#undef HALOCELL_PHASES
#define HALOCELL_PHASES
#include "kernels/fields/templates/fields_host.cpp"
