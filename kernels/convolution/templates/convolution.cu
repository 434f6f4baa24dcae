// The GPU's entry points for a rule with convolutions. All but its phases are those of any C++ rule.
#include "kernels/convolution/templates/convolution_sweep.hpp"

#define HALOCELL_PHASE(name, index, radius)                                                                          \
  extern "C" __global__ void __launch_bounds__(halocell::kernel::kWidth, halocell::kernel::kResidentBlocks)          \
      field_phase_##index(const __grid_constant__ halocell::kernel::FieldPass pass) {                                \
    halocell::kernel::sweep<index>(pass, blockIdx.y, static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x); \
  }
HALOCELL_PHASES
#undef HALOCELL_PHASE

#undef HALOCELL_PHASES
#define HALOCELL_PHASES
#include "kernels/fields/templates/fields.cu"
