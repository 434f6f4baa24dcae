// A gate of a circuit that was searched for a CPU without three-input gates.
#pragma once

#include "kernels/common/templates/gate.hpp"

namespace halocell::kernel {

/// Hidden from the compiler, whose algebra on a smallest circuit only adds instructions.
template <int Table, class Vector>
HALOCELL_INLINE Vector two_input_gate(Vector a, Vector b, Vector c) {
  Vector result = formula<Table>(a, b, c);
#ifdef __x86_64__
  asm("" : "+x"(result));
#endif
  return result;
}

}  // namespace halocell::kernel
