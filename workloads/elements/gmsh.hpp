// Gmsh's mesh files: versions 4.1 and 2.2, as text or binary. Gmsh's own library would not serve: it is under the GPL,
// and runs a file that is no mesh as a script.
#pragma once

#include "workloads/elements/mesh.hpp"

namespace halocell::workloads::fem {

/// These throw InputError.
Mesh parse_gmsh(std::string_view file);
Mesh read_gmsh(const std::filesystem::path& path);

}  // namespace halocell::workloads::fem
