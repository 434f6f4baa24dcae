#include "tests/engine/rig.hpp"

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <random>

#include "measure/checks.hpp"
#include "rules/catalogue.hpp"
#include "simulation/devices.hpp"
#include "simulation/planning.hpp"
#include "tests/support/random_cuts.hpp"

namespace halocell::test {
namespace {

constexpr Boundary kTorus = Boundary::kTorus;
constexpr Boundary kDead = Boundary::kDead;

/// The second gives birth in empty space, which shows any dead edge that is not held at 0.
constexpr std::array kRules{"B3/S23", "B017/S1", "B2/S34H", "B13/S012V", "B3678/S34678"};

std::string describe(const Point& size, const Boundaries& boundaries, const Layout& layout, int dimensions = 2) {
  return fmt::format(
      "--size {} --boundary {} --split {} --halo-depth {} --overlap {}, with cuts {}", format_extents(size, dimensions),
      format_boundaries(boundaries, dimensions), format_extents(*layout.split, dimensions),
      layout.halo_depth ? std::to_string(*layout.halo_depth) : "(chosen)", layout.overlap.value_or(true), layout.cuts);
}

}  // namespace

Rig::Rig(DeviceKind backend, int slices, const comm::World& world, TransportKind transport)
    : world_(world), transport_{transport} {
  Reporter silent;
  devices_ = simulation::open_devices({.backend = backend, .threads = 1, .slicing = {slices}}, world, silent);
}

std::vector<Point> Rig::splits(int dimensions) const {
  const Index blocks = world_.size() * std::ssize(devices_);
  std::vector<Point> all;
  for_each_point(Box{{1, 1, 1}, {blocks + 1, blocks + 1, blocks + 1}}, [&](const Point& split) {
    if (Box::of_size(split).cells() == blocks && stored_axes(split, dimensions) == dimensions) all.push_back(split);
  });
  std::ranges::sort(all);
  return all;
}

std::unique_ptr<engine::Engine> Rig::simulate(const Problem& problem, const Layout& layout, bool graphs,
                                              engine::Skips skips) const {
  const Plan plan = simulation::make_plan(problem, layout, devices_, world_);
  std::vector<kernels::Kernels> kernels;
  for (const auto& device : devices_) kernels.push_back(kernels::load_kernels(plan, KernelCache(), *device));
  return std::make_unique<engine::Engine>(
      plan, devices_, std::move(kernels), world_,
      engine::EngineOptions{.transport = transport_, .graphs = graphs, .skips = skips});
}

void Rig::expect_right_halos() const {
  for (const Point& split : splits()) {
    const Point roomy{split[kX] * 70 + 1, split[kY] * 12 + 1, 1};
    const Point thin{split[kX] * 3 + 1, split[kY] * 2 + 1, 1};
    std::vector<measure::HaloCase> cases{
        {roomy, all_axes(kTorus), {.split = split, .halo_depth = 3}},
        {thin, {kTorus, kDead, kTorus}, {.split = split, .halo_depth = 7}},
        {roomy, {kDead, kTorus, kTorus}, {.split = split, .halo_depth = 1, .overlap = false}},
        {roomy, all_axes(kDead), {.split = split, .halo_depth = 5}},
        {split, all_axes(kTorus), {.split = split, .halo_depth = 2}}};
    if (transport_.kind == TransportKind::kNccl) cases.resize(2);  // It takes a second to connect for each.
    for (const measure::HaloCase& halo_case : cases) {
      SCOPED_TRACE(describe(halo_case.size, halo_case.boundaries, halo_case.layout));
      const measure::HaloResult result =
          measure::check_halos(halo_case, devices_, world_, comm::connect(transport_, devices_, world_));
      EXPECT_GT(result.cells_checked, Box::of_size(halo_case.size).cells());
      EXPECT_EQ(result.wrong_cells, 0);
    }
  }
}

void Rig::expect_naive_cells(const Draws& draws) const {
  for (int i = 0; i < draws.count; ++i) {
    expect_naive_cells(draws, draws.first_seed + 10000 * devices_.size() * world_.size() + i);
  }
}

void Rig::expect_naive_cells(const Draws& draws, std::uint64_t seed) const {
  std::mt19937_64 random(seed);
  const auto between = [&](Index low, Index high) { return low + static_cast<Index>(random() % (high - low + 1)); };
  const auto one_in = [&](Index count) { return between(1, count) == 1; };
  const auto side = [&](Index blocks, Index longest) { return between(blocks, one_in(4) ? 3 * blocks : longest); };

  const std::string rule = kRules[between(0, draws.rules - 1)];
  const Point split = splits()[between(0, std::ssize(splits()) - 1)];
  const Problem problem{rules::parse_rule(rule),
                        {side(split[kX], draws.widest), side(split[kY], draws.tallest), 1},
                        {one_in(2) ? kTorus : kDead, one_in(2) ? kTorus : kDead, kTorus}};
  Layout layout{.split = split, .overlap = !one_in(3), .config = draws.config};
  if (!one_in(4)) layout.halo_depth = between(1, one_in(3) ? 40 : 9);
  const bool graphs = !one_in(3);
  if (Dice dice(seed); one_in(2)) layout.cuts = random_cuts(problem, split, dice);
  SCOPED_TRACE(fmt::format("seed {}: --rule {} {} --graphs {}", seed, rule,
                           describe(problem.size, problem.boundaries, layout), graphs));

  const std::unique_ptr<engine::Engine> engine = simulate(problem, layout, graphs);
  NaiveGrid expected = NaiveGrid::random(problem.size[kX], problem.size[kY], seed);
  write_cells(*engine, expected);
  // The second stretch starts from whichever buffer, and whatever margin, the first one left.
  for (const Index steps : {between(0, 12), between(1, 45)}) {
    SCOPED_TRACE(fmt::format("after {} more steps", steps));
    engine->advance(steps);
    expected = expected.stepped(rule, steps, problem.boundaries[kX] == kTorus, problem.boundaries[kY] == kTorus);
    expect_cells(*engine, expected);
    EXPECT_EQ(engine->population(), expected.population());
  }
}

void Rig::expect_naive_cells(const NaiveRule& rule, std::uint64_t seed) const {
  Dice dice(seed);
  for (const Point& split : splits(rule.dimensions)) {
    Problem problem{rules::parse_rule(rule.name)};
    // Roomy blocks have an interior, so their faces advance in slabs of the shell; thin ones have halos that reach past
    // them.
    const bool roomy = dice.between(0, 2) > 0;
    Layout layout{.split = split, .halo_depth = dice.between(1, rule.dimensions == 1 ? 70 : 3)};
    for (int axis = 0; axis < rule.dimensions; ++axis) {
      const Index least = roomy ? (2 * *layout.halo_depth + 1) * split[axis] : split[axis];
      problem.size[axis] = least + dice.between(0, roomy && axis == kX ? 70 : 3);
      problem.boundaries[axis] = dice.coin() ? kTorus : kDead;
    }
    if (dice.between(0, 2) == 0) layout.cuts = random_cuts(problem, split, dice);
    SCOPED_TRACE(rule.name + " " + describe(problem.size, problem.boundaries, layout, rule.dimensions));
    const std::unique_ptr<engine::Engine> engine = simulate(problem, layout);
    CellArray expected = CellArray::random(problem.grid(), 2, dice);
    engine->write(expected.tile(problem.grid(), 1));
    for (const Index steps : {dice.between(1, 3), *layout.halo_depth + dice.between(0, 3)}) {
      engine->advance(steps);
      expected = rule.stepped(expected, problem.boundaries, steps);
      expect_cells(*engine, expected);
      EXPECT_EQ(engine->population(), expected.population());
    }
  }
}

void expect_cells(engine::Engine& engine, const CellArray& expected) {
  const std::vector<Box> owned = engine.owned_boxes();
  for (std::size_t block = 0; block < owned.size(); ++block) {
    EXPECT_EQ(cells_of(engine.read(block, owned[block])), expected.cut(owned[block]));
  }
}

void write_cells(engine::Engine& engine, const NaiveGrid& grid) {
  Tile tile(Box::rectangle(0, 0, grid.width, grid.height), 1);
  for (Index y = 0; y < grid.height; ++y) tile.write_row(y, std::span(grid.cells).subspan(y * grid.width, grid.width));
  engine.write(tile);
}

void expect_cells(engine::Engine& engine, const NaiveGrid& expected) {
  const std::vector<Box> owned = engine.owned_boxes();
  for (std::size_t block = 0; block < owned.size(); ++block) {
    const Box& box = owned[block];
    const Tile tile = engine.read(block, box);
    NaiveGrid found{box.extent(kX), box.extent(kY)};
    for (Index row = 0; row < found.height; ++row) {
      tile.read_row(box.low[kY] + row, std::span(found.cells).subspan(row * found.width, found.width));
    }
    EXPECT_EQ(found, expected.part(box.low[kX], box.low[kY], found.width, found.height))
        << "in the block at " << box.low[kX] << ", " << box.low[kY];
  }
}

}  // namespace halocell::test
