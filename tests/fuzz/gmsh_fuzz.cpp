#include "base/error.hpp"
#include "tests/fuzz/target.hpp"
#include "workloads/elements/gmsh.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace halocell;
  try {
    const workloads::fem::Mesh mesh = workloads::fem::parse_gmsh({reinterpret_cast<const char*>(data), size});
    test::require(mesh.elements() > 0 && mesh.corners.size() + mesh.tags.size() < size, "the file holds its mesh");
    test::require(std::ranges::max(mesh.corners) + 1 == mesh.positions.size(), "the corners are rows");
    test::require(std::ranges::adjacent_find(mesh.tags, std::greater_equal()) == mesh.tags.end(), "the tags rise");
  } catch (const InputError&) {
  }
  return 0;
}
