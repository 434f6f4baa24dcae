// Meshes: as Gmsh writes them, as people edit them, and those that must be refused.
#include "base/files.hpp"
#include "base/text.hpp"
#include "tests/support/expect.hpp"
#include "workloads/elements/gmsh.hpp"
#include "workloads/elements/soundness.hpp"

namespace halocell::test {
namespace {

namespace fem = workloads::fem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string kOneTetrahedron =
    "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n5\n9 0 0 0\n3 1 0 0\n5 7 7 7\n70 0 1 0\n4 0 0 1\n$EndNodes\n"
    "$Elements\n2\n1 2 0 9 3 5\n8 4 2 1 1 9 3 70 4\n$EndElements\n";

/// Each element's corners, whatever their numbers and the elements' order.
std::vector<std::vector<Index>> rounded_corners(const fem::Mesh& mesh) {
  std::vector<std::vector<Index>> all(mesh.elements());
  for (Index element = 0; element < mesh.elements(); ++element) {
    for (const std::uint32_t row : mesh.corners_of(element)) {
      for (const double x : mesh.positions[row]) all[element].push_back(std::llround(1e9 * x));
    }
  }
  std::ranges::sort(all);
  return all;
}

// Gmsh 4.15 wrote one mesh of the unit cube in these forms: plain, with parametric coordinates, with a volume in two
// physical groups, and in three partitions with ghost cells.
TEST(GmshFile, GivesOneMeshInEveryFormThatGmshWrites) {
  const std::filesystem::path folder = source_path("tests/fuzz/seeds/gmsh");
  const fem::Mesh plain = fem::read_gmsh(folder / "plain-4.1-text.msh");
  EXPECT_EQ(plain.size().rows, 24);
  EXPECT_THAT(plain.size().elements, ElementsAre(24, 8));
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder))
    EXPECT_EQ(rounded_corners(fem::read_gmsh(path)), rounded_corners(plain)) << path;
}

TEST(GmshFile, IsRefusedWhereverItIsCutShort) {
  for (const char* name :
       {"groups-2.2-text.msh", "groups-2.2-binary.msh", "parametric-4.1-binary.msh", "plain-4.1-text.msh"}) {
    const std::string file = read_file(source_path("tests/fuzz/seeds/gmsh") / name);
    ASSERT_GT(file.size(), 1000);
    for (std::size_t size = 20; size + 1 < file.size(); size += 7)
      EXPECT_THAT([&] { fem::parse_gmsh(file.substr(0, size)); }, is_refused_with("cut short")) << name << size;
  }
}

TEST(GmshFile, HasARowForEachUsedNodeByRisingTag) {
  const std::string edited =
      std::string(kByteOrderMark) + replaced(replaced(replaced(kOneTetrahedron, "3 1 0 0", "\n 3\t+1.0E+00 0. -0 "),
                                                      "$Nodes", "$Notes\n$Nodes\n$EndNotes\n$Nodes"),
                                             "\n", "\r\n");
  for (const std::string& file :
       {kOneTetrahedron, edited, trimmed(kOneTetrahedron), replaced(kOneTetrahedron, "\n", "\r")}) {
    const fem::Mesh mesh = fem::parse_gmsh(file);
    EXPECT_THAT(mesh.tags, ElementsAre(3, 4, 9, 70));
    EXPECT_THAT(mesh.corners, ElementsAre(2, 0, 3, 1));
    EXPECT_THAT(mesh.positions[0], ElementsAre(1, 0, 0));
  }
}

TEST(GmshFile, CountsARepeatedElementOnceAndAGhostNever) {
  const fem::Mesh mesh = fem::parse_gmsh(
      "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$PartitionedEntities\n2\n1\n7 1\n0 0 0 0\n$EndPartitionedEntities\n"
      "$Nodes\n1 6 1 6\n3 1 0 6\n1\n2\n3\n4\n5\n6\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n0 0 -1\n-1 0 0\n$EndNodes\n"
      "$Elements\n2 4 1 4\n3 1 4 3\n1 1 2 3 4\n2 1 2 3 5\n3 2 1 4 3\n3 7 4 1\n4 1 3 4 6\n$EndElements\n");
  EXPECT_THAT(mesh.corners, ElementsAre(0, 1, 2, 3, 0, 1, 2, 4));
  EXPECT_THAT(mesh.tags, ElementsAre(1, 2, 3, 4, 5));
}

TEST(GmshFile, MayHaveTheOtherOrderOfBytes) {
  const auto turned = [](auto... values) {
    std::string bytes;
    const auto add = [&](auto value) {
      const auto raw = std::bit_cast<std::array<char, sizeof value>>(value);
      bytes.append(raw.rbegin(), raw.rend());
    };
    (add(values), ...);
    return bytes;
  };
  const fem::Mesh mesh =
      fem::parse_gmsh("$MeshFormat\n2.2 1 8\n" + turned(1) + "\n$EndMeshFormat\n$Nodes\n4\n" +
                      turned(1, 0.0, 0.0, 0.0, 2, 1.5, 0.0, 0.0, 3, 0.0, 1.0, 0.0, 4, 0.0, 0.0, 1.0) +
                      "\n$EndNodes\n$Elements\n1\n" + turned(4, 1, 0, 7, 2, 1, 3, 4) + "\n$EndElements\n");
  EXPECT_THAT(mesh.corners, ElementsAre(1, 0, 2, 3));
  EXPECT_THAT(mesh.positions[1], ElementsAre(1.5, 0, 0));
}

TEST(GmshFile, NamesItsFault) {
  for (const auto& [good, bad, words] : std::initializer_list<std::array<const char*, 3>>{
           {"$MeshFormat", "Point(1)", "meshes a geometry"},
           {"2.2 0", "4 0", "must be 4.1 or 2.2"},
           {"8 4 2", "8 5 2", "line 15: there are hexahedra"},
           {"8 4 2", "8 11 2", "of a higher order"},
           {"8 4 2", "8 3 2", "no tetrahedron or prism"},
           {"70 4\n", "70 6\n", "element 8 has node 6, which is missing"},
           {"70 4\n", "70 4 5\n", "where the line should end"},
           {"70 4\n", "70 70\n", "element 8 is flat"},
           {"5 7 7 7", "9 7 7 7", "node 9 is given twice"},
           {"3 1 0 0", "3 1,5 0 0", "line 7: '1,5' stands where a number should"},
           {"3 1 0 0", "3 nan 0 0", "node 3 has a coordinate that is not a finite number"},
           {"$Nodes\n5", "$Nodes\n4", "more than its counts say"},
           {"$Nodes\n5", "$Nodes\n9999999999999", "'$EndNodes' stands where"}}) {
    EXPECT_THAT([&] { fem::parse_gmsh(replaced(kOneTetrahedron, good, bad)); }, is_refused_with(words));
  }
}

TEST(ElementSoundness, TellsThinFromFlatFarFromTheOrigin) {
  std::vector<fem::Position> corners{{5e6, 5e6, 0}, {5e6 + 10, 5e6, 0}, {5e6, 5e6 + 10, 0}, {5e6, 5e6, 1e-9}};
  EXPECT_EQ(fem::fault_of(corners), nullptr);
  corners = {{0.1, 0.2, 0.7}, {0.3, 0.3, 0.4}, {0.6, 0.1, 0.3}, {0.2, 0.7, 0.1}};  // In a plane, but for rounding.
  EXPECT_THAT(fem::fault_of(corners), HasSubstr("flat"));
}

// Its top is its bottom turned by half a circle and stretched. The sign changes only between the points of quadrature.
TEST(ElementSoundness, SeesAPrismThatIsTangledOnlyInItsMiddle) {
  std::vector<fem::Position> corners{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-0.8, 0, 1}, {0, -1.2, 1}};
  EXPECT_THAT(fem::fault_of(corners), HasSubstr("tangled"));
  corners[4] = {0, 1, 1};
  corners[5] = {-1, 0, 1};
  EXPECT_EQ(fem::fault_of(corners), nullptr);
}

}  // namespace
}  // namespace halocell::test
