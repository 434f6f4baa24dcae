#include <cmath>
#include <numeric>

#include "tests/api/support.hpp"
#include "tests/support/expect.hpp"

namespace halocell::api {
namespace {

using Sides = std::vector<std::int64_t>;

/// With bit planes of several widths, one of them signed, and with whole values of every width.
constexpr std::string_view kBitsOfPlaces = R"(
  FIELD(bool, flag); FIELD(int16_t, height, -300, 300); FIELD(uint8_t, pair[2], 0, 5);
  START { cell.flag = (x + y) % 3 == 0; cell.height = (x * 7 + y * 13) % 601 - 300;
          cell.pair[0] = x % 6; cell.pair[1] = y % 6; }
  UPDATE { cell.flag = at(1, 0).flag; cell.height = at(0, 1).height; })";
constexpr std::string_view kWordsOfPlaces = R"(
  FIELD(bool, flag); FIELD(int16_t, height); FIELD(double, wide[2]); FIELD(uint8_t, pair[2]); FIELD(float, u);
  START { cell.flag = (x + y) % 3 == 0; cell.height = (x * 7 + y * 13) % 601 - 300;
          cell.pair[0] = x % 6; cell.pair[1] = y % 6; cell.wide[1] = x / 3.0; cell.u = y; }
  UPDATE { cell.flag = at(1, 0).flag; cell.height = at(0, 1).height; })";
constexpr std::string_view kShownLayer = R"(
  RADIUS(2); FIELD(float, u); LAYER(uint8_t, other); LAYER(double, ground); TABLE(float, cost[2][2]) = {{1, 2}, {3, 4.5f}};
  UPDATE { cell.u = at(-2, -1).ground + 1000 * at(1, 2).ground + cell.other; })";

template <class Value>
ArrayView view_over(std::vector<Value>& values, Sides shape, Sides strides = {}) {
  return {values.data(), NumberType::of<Value>(), std::move(shape), std::move(strides)};
}

std::int64_t product_of(const Sides& sides) {
  return std::accumulate(sides.begin(), sides.end(), std::int64_t{1}, std::multiplies{});
}

template <class Value>
std::vector<Value> whole_array(Arrays& arrays, const std::string& name) {
  std::vector<Value> values(product_of(arrays.shape(name)));
  arrays.read(name, view_over(values, arrays.shape(name)));
  return values;
}

/// A .npy file of a layer.
std::string npy_of(const std::vector<double>& values, int height, int width) {
  std::string header = "{'descr': '<f8', 'fortran_order': False, 'shape': (" + std::to_string(height) + ", " +
                       std::to_string(width) + "), }";
  header.resize(118, ' ');
  return std::string("\x93NUMPY\1\0\x76\0", 10) + header +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
}

/// Copies a whole array between two simulations, through the host's memory or a GPU's, in two uneven parts.
void copy_array(Arrays& from, Arrays& to, const std::string& name, std::optional<int> gpu) {
  const NumberType type = from.info(name).type;
  const Sides whole = from.shape(name);
  const std::size_t x = whole.size() - 1 - from.info(name).elements.size();
  for (const auto& [first, end] : {std::pair<std::int64_t, std::int64_t>{0, 3}, {3, whole[x]}}) {
    ArrayView view{.type = type, .shape = whole, .gpu = gpu};
    Sides corner(whole.size());
    corner[x] = first;
    view.shape[x] = end - first;
    std::vector<std::byte> host(product_of(view.shape) * type.bytes);
    const GpuBuffer buffer = gpu ? from.allocate(*gpu, host.size()) : GpuBuffer{};
    view.data = gpu ? buffer.data() : host.data();
    from.read(name, view, corner);
    to.write(name, view, corner);
  }
}

void expect_fields_to_pass(const Layout& source, const Layout& target, std::optional<int> gpu) {
  const ScratchFiles folder;
  for (const std::string_view text : {kBitsOfPlaces, kWordsOfPlaces}) {
    const Problem problem{.rule = folder.write("places.hpp", std::string(text)), .size = {421, 7}};
    Simulation started(problem, source);
    Simulation copy(problem, target);
    Arrays from(started);
    Arrays to(copy);
    const auto heights = whole_array<std::int16_t>(from, "height");
    const auto pairs = whole_array<std::uint8_t>(from, "pair");
    for (std::size_t i = 0; i < heights.size(); ++i) {
      ASSERT_EQ(heights[i], static_cast<int>((i % 421 * 7 + i / 421 * 13) % 601) - 300) << i;
      ASSERT_EQ(pairs[2 * i + 1], i / 421 % 6) << i;
    }
    started.advance(5);
    std::vector<std::int64_t> one{1};
    for (const ArrayInfo& field : from.list().arrays) {
      to.write(field.name, view_over(one, to.shape(field.name), Sides(to.shape(field.name).size())));
      copy_array(from, to, field.name, gpu);
    }
    for (Simulation* each : {&started, &copy}) each->advance(3);
    EXPECT_EQ(copy.checksum(), started.checksum());
  }
}

void expect_states_to_pass(const Layout& source, const Layout& target, std::optional<int> gpu) {
  for (const Problem& problem :
       {Problem{.rule = "/2/5", .size = {300, 9}, .soup = 0.4},
        Problem{.rule = "W110", .size = {701}, .soup = 0.5, .replicas = {"seed=1..3"}},
        Problem{.rule = "3D4,5/5", .size = {70, 5, 4}, .soup = 0.3, .replicas = {"seed=1..4"}}}) {
    Simulation started(problem, source);
    Simulation copy(problem, target);
    started.advance(6);
    Arrays from(started);
    Arrays to(copy);
    copy_array(from, to, "state", gpu);
    EXPECT_EQ(copy.checksum(), started.checksum()) << problem.rule;
    for (Simulation* each : {&started, &copy}) each->advance(3);
    EXPECT_EQ(copy.checksum(), started.checksum()) << problem.rule;
  }
}

void expect_layers_to_pass(const Layout& layout, std::optional<int> gpu) {
  const ScratchFiles folder;
  std::vector<double> ground(std::size_t{9} * 40);
  const std::string zeros = folder.write("zeros.npy", npy_of(ground, 9, 40));
  std::iota(ground.begin(), ground.end(), 1);
  const std::string full = folder.write("full.npy", npy_of(ground, 9, 40));
  for (const char* boundary : {"torus", "reflect,dead", "fixed:1,reflect"}) {
    Problem problem{.rule = folder.write("shown.hpp", std::string(kShownLayer)),
                    .boundary = boundary,
                    .layers = {"other=" + zeros, "ground=" + full}};
    Simulation loaded(problem, layout);
    problem.layers.back() = "ground=" + zeros;
    Simulation written(problem, layout);
    Arrays from(loaded);
    Arrays to(written);
    copy_array(from, to, "ground", gpu);
    EXPECT_EQ(whole_array<double>(to, "ground"), ground);
    for (Simulation* each : {&loaded, &written}) each->advance(2);
    EXPECT_EQ(written.checksum(), loaded.checksum()) << boundary;
    EXPECT_THAT(whole_array<float>(to, "cost"), ElementsAre(1, 2, 3, 4.5));
  }
}

const Layout kCpuBlocks{.backend = Backend::kCpu, .threads = 2, .slices = 2};

TEST(Arrays, FieldsPassBetweenLayouts) { expect_fields_to_pass(kCpuBlocks, kThreeBlocks, std::nullopt); }

TEST(Arrays, StatesPassBetweenLayouts) {
  expect_states_to_pass(kCpuBlocks, kThreeBlocks, std::nullopt);
  expect_states_to_pass(kThreeBlocks, kCpuBlocks, std::nullopt);
}

TEST(Arrays, AWrittenLayerActsAsOneFromAFile) { expect_layers_to_pass(kThreeBlocks, std::nullopt); }

TEST(Arrays, AnyTypeAndStridesAreTakenWhereTheValuesFit) {
  Simulation brain({.rule = "/2/3", .size = {3, 2}}, kThreeBlocks);
  Arrays arrays(brain);
  std::vector<double> by_columns{0, 1, 2, 0, 1, 2};
  arrays.write("state", view_over(by_columns, {2, 3}, {8, 16}));
  EXPECT_THAT(brain.read(), ElementsAre(0, 2, 1, 1, 0, 2));
  for (const double misfit : {3.0, -1.0, 0.5, std::nan("")}) {
    by_columns = {0, 0, 0, misfit, 0, 0};
    EXPECT_THAT(
        [&] {
          arrays.write("state", view_over(by_columns, {2, 3}, {8, 16}));
        },
        is_refused_with("state[1, 1] cannot be"));
  }
  EXPECT_THAT([&] { arrays.write("state", view_over(by_columns, {1, 3}), {1, 1}); }, is_refused_with("not lie within"));
  EXPECT_THAT([&] { arrays.read("state", view_over(by_columns, {2, 3})); }, is_refused_with("pass as uint8_t"));
  EXPECT_THAT([&] { arrays.read("state", {.shape = {2, 3}}); }, is_refused_with("null"));
  EXPECT_THAT(brain.read(), ElementsAre(0, 2, 1, 1, 0, 2));
}

TEST(Arrays, OwnBlocksTileTheGrid) {
  Simulation life({.size = {70, 30}}, kThreeBlocks);
  Arrays arrays(life);
  std::vector<std::uint8_t> one{1};
  ASSERT_EQ(arrays.own_blocks().size(), 3);
  for (const OwnBlock& block : arrays.own_blocks())
    arrays.write_own("state", view_over(one, block.shape, {0, 0}), block.corner);
  EXPECT_EQ(life.population(), 2100);
  EXPECT_THAT(
      [&] {
        arrays.write_own("state", view_over(one, {30, 70}, {0, 0}), {0, 0});
      },
      is_refused_with("one of the blocks"));
}

TEST(Arrays, AnUnboundedPatternThatHasDiedCanBeGivenACell) {
  const ScratchFiles folder;
  Simulation spark({.rule = "B1/S", .input = folder.write("dot.rle", "x = 1, y = 1\no!"), .steps = 4}, kThreeBlocks);
  spark.write({}, std::vector<std::uint8_t>{0});
  spark.write({}, std::vector<std::uint8_t>{1});
  spark.advance(1);
  EXPECT_THAT(spark.read(), ElementsAre(1, 1, 1, 1, 0, 1, 1, 1, 1));
}

TEST(Arrays, ARuleIsDescribedWithoutASimulation) {
  const RuleArrays potts = arrays_of({.rule = "potts", .parameters = {{"q", 5}}});
  ASSERT_EQ(potts.arrays.size(), 1);
  EXPECT_EQ(potts.arrays[0].name, "spin");
  EXPECT_THAT(potts.arrays[0].range, testing::Optional(ElementsAre(0, 4)));
  EXPECT_THAT(arrays_of({.rule = "lbm-d2q9"}).arrays[0].elements, ElementsAre(9));
  EXPECT_EQ(arrays_of({.rule = "ising", .size = {4, 4, 4}}).dimensions, 3);
}

const Layout kWholeGpu{.backend = Backend::kCuda};
const Layout kGpuSlices{.backend = Backend::kCuda, .slices = 2};

TEST(GpuArrays, FieldsAndStatesPassThroughEitherMemory) {
  SKIP_WITHOUT_GPU();
  for (const std::optional<int> gpu : {std::optional<int>(), std::optional(0)}) {
    for (const auto& [source, target] :
         {std::pair(kWholeGpu, kThreeBlocks), std::pair(kThreeBlocks, kGpuSlices), std::pair(kGpuSlices, kWholeGpu)}) {
      expect_fields_to_pass(source, target, gpu);
      expect_states_to_pass(source, target, gpu);
    }
  }
}

TEST(GpuArrays, LayersPassThroughEitherMemory) {
  SKIP_WITHOUT_GPU();
  expect_layers_to_pass(kGpuSlices, std::nullopt);
  expect_layers_to_pass(kGpuSlices, 0);
  expect_layers_to_pass(kThreeBlocks, 0);
}

}  // namespace
}  // namespace halocell::api
