// Whether the Jacobian's determinant keeps one sign all through an element.
#pragma once

#include "workloads/elements/mesh.hpp"

namespace halocell::workloads::fem {

/// Null for a sound tetrahedron or prism, or else words that follow its name. A determinant that the rounding of the
/// coordinates could explain counts as zero.
const char* fault_of(std::span<const Position> corners);

/// Whether a sound element's determinant is positive.
bool is_right_handed(const Mesh& mesh, Index element);

}  // namespace halocell::workloads::fem
