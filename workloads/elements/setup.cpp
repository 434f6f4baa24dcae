#include "workloads/elements/setup.hpp"

#include "simulation/options/run_options.hpp"
#include "workloads/common/hardware.hpp"
#include "workloads/elements/gmsh.hpp"

namespace halocell::workloads::fem {
namespace {

void check_sources(const api::ElementsSpec& spec) {
  const auto meshes = std::ranges::count(std::array{!spec.mesh, !spec.box, !spec.arrays}, false);
  if (meshes == 0) throw InputError("give --mesh FILE or --box N: which elements should be integrated?");
  if (meshes > 1) throw InputError("give only one mesh: --mesh FILE, --box N or arrays");
  if (spec.box && !spec.shape) throw InputError("--shape is missing: should the box be cut into tet or prism?");
  if (!spec.box && (spec.shape || spec.warp))
    throw InputError("--{} is for --box, and not for a mesh that is given", spec.shape ? "shape" : "warp");
  if (std::ranges::count(std::array{!spec.source, !spec.coefficients, !spec.coefficient_array}, false) > 1)
    throw InputError("give only one of --source F and --coefficients FILE, whose last is the source");
}

Wishes wishes_of(const api::ElementsSpec& spec) {
  Wishes wishes{.shared = spec.shared ? parse_arrays(*spec.shared) : std::nullopt, .vector_bits = spec.vector_bits};
  if (spec.variant != api::ElementVariant::kAuto)
    wishes.order = static_cast<scheme::LoopOrder>(static_cast<int>(spec.variant) - 1);
  if (spec.storage != api::ElementStorage::kAuto)
    wishes.is_interleaved = spec.storage == api::ElementStorage::kInterleaved;
  return wishes;
}

Coefficients coefficients_of(const api::ElementsSpec& spec, Index elements) {
  if (spec.coefficients) return Coefficients::read(*spec.coefficients, elements);
  if (const auto& array = spec.coefficient_array) return Coefficients::of({array->begin(), array->end()}, elements);
  return Coefficients::of_poisson(spec.source.value_or(1));
}

}  // namespace

Setup::Setup(const api::ElementsSpec& given) : spec(given), flags(api::to_flags(given)), wishes(wishes_of(given)) {
  check_backend(spec.layout.backend);
  check_sources(spec);
  if (spec.box && spec.shape) cube = {*spec.box, static_cast<Shape>(*spec.shape), spec.warp.value_or(0)};
  if (spec.mesh) mesh = read_gmsh(*spec.mesh);
  if (spec.arrays) mesh = mesh_of(*spec.arrays);
  size = cube ? cube->size() : mesh.size();
  if (wants_local() && std::ranges::min(size.elements) > 0) {
    throw InputError("the elements' own matrices (--local) need a mesh of one shape, and this has {} tetrahedra and {}",
                     size.elements[scheme::kTetrahedron], counted(size.elements[scheme::kPrism], "prism"));
  }
  coefficients = coefficients_of(spec, size.all_elements());
}

}  // namespace halocell::workloads::fem
