// The matrices of finite elements: against reference values and a naive assembly, and alike in every config.
#include <halocell/elements.hpp>

#include <map>
#include <numeric>
#include <random>

#include "tests/workloads/naive_elements.hpp"
#include "tests/workloads/on_each_backend.hpp"
#include "workloads/elements/config.hpp"
#include "workloads/elements/mesh.hpp"

namespace halocell::test {
namespace {

namespace fem = workloads::fem;
using api::ElementShape;

constexpr std::array<double, 14> kFullEquation{2, 0.1, 0.2, 0.3, 3, 0.4, 0.5, 0.6, 4, 1, -2, 3, 5, 7};

/// A box of each shape with its nodes moved at random, so that no prism is affine. The two share their nodes' numbers
/// and overlap, which assembly does not mind. Elements have both orientations.
struct RoughMesh {
  explicit RoughMesh(Index cells) {
    std::mt19937_64 random(cells);
    std::uniform_real_distribution<double> noise(-1, 1);
    const fem::Mesh box = fem::CubeMesh{cells, fem::scheme::kTetrahedron, 0.2}.make();
    std::vector<std::int64_t> numbers(box.positions.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    std::ranges::shuffle(numbers, random);
    points.resize(3 * numbers.size());
    for (std::size_t k = 0; k < points.size(); ++k)
      points[3 * numbers[k / 3] + k % 3] = box.positions[k / 3][k % 3] + 0.1 * noise(random) / real(cells);
    for (const std::uint32_t row : box.corners) tetrahedra.push_back(numbers[row]);
    for (const std::uint32_t row : fem::CubeMesh{cells, fem::scheme::kPrism}.make().corners)
      prisms.push_back(numbers[row]);
    coefficients.resize(14 * (tetrahedra.size() / 4 + prisms.size() / 6));
    for (double& each : coefficients) each = noise(random);
  }

  api::ElementsSpec spec(api::Backend backend) const {
    return {.arrays = api::MeshArrays{points, tetrahedra, prisms},
            .coefficient_array = coefficients,
            .layout = {.backend = backend}};
  }

  std::vector<double> points;
  std::vector<std::int64_t> tetrahedra;
  std::vector<std::int64_t> prisms;
  std::vector<double> coefficients;
};

/// By row and column, with the load in column -1.
using EntryMap = std::map<std::pair<Index, Index>, double>;

EntryMap entries_of(const api::ElementsResult& result) {
  EntryMap entries;
  for (Index row = 0; row < std::ssize(result.load); ++row) {
    entries[{row, -1}] = result.load[row];
    for (Index k = result.matrix.row_starts[row]; k < result.matrix.row_starts[row + 1]; ++k)
      entries[{row, result.matrix.columns[k]}] = result.matrix.values[k];
  }
  return entries;
}

/// `value` gives an element's, by its number, row and column.
void add_elements(std::span<const std::int64_t> corners, Index n,
                  const std::function<double(Index, Index, Index)>& value, EntryMap& entries) {
  for_each_point(Box::of_size({n + 1, n, std::ssize(corners) / n}), [&](const Point& at) {
    const auto [j, i, element] = at;
    entries[{corners[element * n + i], j < n ? corners[element * n + j] : -1}] += value(element, i, j);
  });
}

EntryMap naive_assembly(const RoughMesh& mesh) {
  EntryMap entries;
  Index before = 0;
  for (const Index n : {4, 6}) {
    const std::vector<std::int64_t>& corners = n == 4 ? mesh.tetrahedra : mesh.prisms;
    std::vector<Eigen::MatrixXd> matrices;
    for (Index first = 0; first < std::ssize(corners); first += n) {
      Eigen::MatrixX3d positions(n, 3);
      for (Index i = 0; i < n; ++i) positions.row(i) = Eigen::Vector3d(&mesh.points[3 * corners[first + i]]);
      matrices.push_back(naive_element(positions, &mesh.coefficients[14 * before++]));
    }
    add_elements(
        corners, n, [&](Index element, Index i, Index j) { return matrices[element](i, j); }, entries);
  }
  return entries;
}

void expect_near(const EntryMap& found, const EntryMap& wanted) {
  ASSERT_EQ(found.size(), wanted.size());
  double largest = 0;
  for (const auto& [place, value] : wanted) largest = std::max(largest, std::abs(value));
  for (const auto& [place, value] : wanted) ASSERT_NEAR(found.at(place), value, 1e-13 * largest);
}

class Elements : public OnEachBackend {};

TEST_P(Elements, MatchTheReferenceValues) {
  struct Case {
    ElementShape shape;
    bool is_full;
    std::size_t entries;
    std::array<double, 3> trace_form_and_load;
  };
  for (const Case& each : {Case{ElementShape::kTet, false, 1333, {120.585434904, 0, 0.916328125}},
                           {ElementShape::kTet, true, 1333, {327.821676456, 0.651247766113, 6.414296875}},
                           {ElementShape::kPrism, false, 1781, {69.0487197163, 0, 0.916609375}},
                           {ElementShape::kPrism, true, 1781, {187.300986594, 0.644999546305, 6.416265625}}}) {
    api::ElementsSpec spec{.box = 4, .shape = each.shape, .warp = 0.3, .layout = {.backend = GetParam()}};
    if (each.is_full) spec.coefficient_array = kFullEquation;
    const api::ElementsResult result = api::elements(spec);
    std::array<double, 3> sums{};
    for (const auto& [place, value] : entries_of(result)) {
      const auto [row, column] = place;
      if (column == row) sums[0] += value;
      if (column >= 0) sums[1] += result.nodes[3 * row] * value * result.nodes[3 * column + 1];
      if (column < 0) sums[2] += value;
    }
    EXPECT_EQ(result.matrix.values.size(), each.entries);
    EXPECT_THAT(sums, ::testing::Pointwise(::testing::DoubleNear(1e-9), each.trace_form_and_load));
  }
}

TEST_P(Elements, AgreeWithANaiveAssemblyOfBothShapes) {
  const RoughMesh mesh(5);
  const api::ElementsResult result = api::elements(mesh.spec(GetParam()));
  expect_near(entries_of(result), naive_assembly(mesh));
  EXPECT_EQ(result.nodes, mesh.points);
}

// Its row has more terms than a team fetches at once.
TEST_P(Elements, SumTheRowOfANodeInThousandsOfThem) {
  constexpr int kBlades = 3000;
  RoughMesh fan(1);
  fan.points = {0, 0, 0, 0, 0, 1};
  fan.tetrahedra = fan.prisms = {};
  for (int i = 0; i < kBlades; ++i) {
    fan.points.insert(fan.points.end(), {i % 2 == 0 ? 1.0 : 0.0, i % 2 == 0 ? 0.0 : 1.0, 0.001 * i});
    fan.tetrahedra.insert(fan.tetrahedra.end(), {0, 1, 2 + i, 2 + (i + 1) % kBlades});
    fan.coefficients.resize(std::size_t{14} * i);
    fan.coefficients.insert(fan.coefficients.end(), kFullEquation.begin(), kFullEquation.end());
  }
  expect_near(entries_of(api::elements(fan.spec(GetParam()))), naive_assembly(fan));
}

TEST_P(Elements, AreSummedInTheirOwnOrderAndPoissonsIsSymmetric) {
  RoughMesh mesh(4);
  mesh.tetrahedra = {};
  api::ElementsSpec spec = mesh.spec(GetParam());
  spec.coefficient_array.reset();
  spec.keeps_local = true;
  const api::ElementsResult result = api::elements(spec);
  EntryMap sums;
  add_elements(
      mesh.prisms, 6, [&](Index e, Index i, Index j) { return result.local.at(42 * e + 7 * i + j); }, sums);
  EXPECT_TRUE(entries_of(result) == sums);
  for (const auto& [place, value] : sums)
    ASSERT_TRUE(place.second < 0 || value == sums.at({place.second, place.first}));
}

TEST_P(Elements, HaveTheSameBitsOnAnyThreadsAndDevices) {
  for (const Index cells : {1, 14}) {
    const RoughMesh mesh(cells);
    api::ElementsSpec spec = mesh.spec(api::Backend::kCpu);
    spec.layout.threads = 1;
    const EntryMap alone = entries_of(api::elements(spec));
    spec.layout = {.backend = GetParam(), .slices = cells == 1 ? 9 : 3};
    if (GetParam() == api::Backend::kCpu) spec.layout.threads = 3;
    EXPECT_TRUE(entries_of(api::elements(spec)) == alone);
  }
}

TEST_P(Elements, HaveTheSameBitsInEveryConfig) {
  using Variant = api::ElementVariant;
  const RoughMesh mesh(4);
  const bool is_gpu = GetParam() == api::Backend::kCuda;
  for (const bool is_poisson : {true, false}) {
    api::ElementsSpec spec = mesh.spec(api::Backend::kCpu);
    if (is_poisson) spec.coefficient_array.reset();
    const EntryMap usual = entries_of(api::elements(spec));
    spec.layout.backend = GetParam();
    for (const Variant variant : {Variant::kQss, Variant::kSqs, Variant::kSsq}) {
      for (const auto storage : {api::ElementStorage::kElement, api::ElementStorage::kInterleaved}) {
        spec.variant = variant;
        spec.storage = storage;
        if (!is_gpu) spec.vector_bits = storage == api::ElementStorage::kElement ? std::optional(128) : std::nullopt;
        for (const char* shared : {"none", "geometry,matrix", "geometry,coefficients,gradients,matrix"}) {
          if (is_gpu) spec.shared = shared;
          EXPECT_TRUE(entries_of(api::elements(spec)) == usual) << api::elements(spec).text;
        }
      }
    }
  }
}

TEST_P(Elements, RefuseAMatrixThatOverflows) {
  const std::vector<double> points{0, 0, 0, 1e9, 0, 0, 0, 1e9, 0, 0, 0, 1e9};
  const std::vector<std::int64_t> corners{0, 1, 2, 3};
  const api::ElementsSpec spec{
      .arrays = api::MeshArrays{points, corners}, .source = 1e300, .layout = {.backend = GetParam()}};
  EXPECT_THAT([&] { api::elements(spec); }, is_bad_input_with("past the range of 64-bit numbers"));
}

INSTANTIATE_TEST_SUITE_P(Cpu, Elements, ::testing::Values(api::Backend::kCpu));
INSTANTIATE_TEST_SUITE_P(Gpu, Elements, ::testing::Values(api::Backend::kCuda));

}  // namespace
}  // namespace halocell::test
