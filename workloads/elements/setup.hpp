// A spec, checked and resolved: its mesh, its coefficients and its wishes.
#pragma once

#include "workloads/elements/coefficients.hpp"
#include "workloads/elements/config.hpp"
#include "workloads/elements/mesh.hpp"

namespace halocell::workloads::fem {

/// All here throw InputError for what is missing, out of range or at odds.
struct Setup {
  Setup() = default;
  /// Reads the mesh and the coefficients. A box is only counted, since it may not fit.
  explicit Setup(const api::ElementsSpec& given);

  /// Once.
  Mesh take_mesh() { return cube ? cube->make() : std::move(mesh); }
  bool wants_local() const { return spec.keeps_local || spec.local; }

  api::ElementsSpec spec;
  api::Flags flags;
  Wishes wishes;
  std::optional<CubeMesh> cube;
  Mesh mesh;
  MeshSize size;
  Coefficients coefficients;
};

}  // namespace halocell::workloads::fem
