#include "tests/engine/quiet_twins.hpp"

#include <gtest/gtest.h>

#include "base/atomic_file.hpp"
#include "rules/catalogue.hpp"
#include "tests/support/scratch_files.hpp"

namespace halocell::test {
namespace {

constexpr const char* kSpreadingFire = R"(
FIELD(uint8_t, s, 0, 3);
PARAMETER(double, p, 0.7);
UPDATE {
  if (cell.s == 2) cell.s = 3;
  else if (cell.s == 1 && sum_over(box(1), [](Cell each) { return each.s == 2; }) > 0 && chance(p)) cell.s = 2;
})";
constexpr const char* kAgeingFire = R"(
FIELD(uint8_t, s);
FIELD(float, ash);
bool burns(int s) { return s > 1 && s < 255; }
UPDATE {
  if (burns(cell.s)) cell.s = cell.s < 4 ? cell.s + 1 : 255, cell.ash += generation + x;
  else if (cell.s == 1 && random() < 0.4 * (burns(at(1, 0).s) + burns(at(-1, 1).s) + burns(at(0, -1).s))) cell.s = 2;
})";
constexpr const char* kFadingHeat = R"(
FIELD(float, u);
PHASE(spread) { cell.u = (at(-1, 0).u + at(1, 0).u + at(0, -1).u + at(1, 1).u) * 0.3F; }
PHASE(fade, 0) { cell.u = cell.u < 0.01F ? 0 : min(cell.u, 2.F); })";
constexpr const char* kDriftingBlur = R"(
FIELD(float, u);
CONVOLUTION(ring, u, 4, normalised) { return dx > 0 ? 3 : 1; }
UPDATE { cell.u = ring() > 0.1F ? ring() * 1.01F : 0; })";

Index drawn_below(Index end, std::mt19937_64& dice) { return static_cast<Index>(dice() % end); }

/// Mostly at a corner of a tile, of a block or of the grid.
Box spark_box(const Problem& problem, std::mt19937_64& dice) {
  constexpr Index kSide = 12;
  Box box;
  for (int axis = 0; axis < kAxes; ++axis) {
    const Index side = problem.size[axis];
    const Index anywhere = drawn_below(side, dice);
    const std::array places{Index{0}, side, side / 2, side / 3, round_down(anywhere, 64), anywhere};
    const Index place = places[drawn_below(places.size(), dice)];
    const Index length = axis >= problem.dimensions() ? 1 : 1 + drawn_below(kSide, dice);
    box.low[axis] = std::clamp<Index>(place - drawn_below(length + 1, dice), 0, side - 1);
    box.high[axis] = std::min(box.low[axis] + length, side);
  }
  return box;
}

}  // namespace

const std::vector<QuietCase>& quiet_cases() {
  static const std::vector<QuietCase> all{
      {"Life", "Life", "torus"},
      {"AtLightSpeed", "B1/S", "dead,torus"},
      {"OnAFlashingBackground", "B017/S1", "torus"},
      {"BetweenWalls", "/2/3", "reflect,fixed:1", 2},
      {"OfWideSums", "R5,C0,M1,S34..58,B34..45,NM", "dead"},
      {"InThreeDimensions", "3D4,5/5", "torus,dead,torus"},
      {"OfStackedReplicas", "3D4,5/5", "torus,torus,fixed:1", 1, {}, 4},
      {"OfReplicas", "Life", "torus", 1, {}, 5},
      {"OfManyStates", "345/2/4", "dead", 3},
      {"AmongBlinkers", "Life", "dead", 1, {}, 0, 0.04},
      {"OfAGas", "hpp", "torus", 15},
      {"OfABuiltInFire", "forest-fire", "dead", 2, {{"growth", 0}, {"lightning", 0}}, 0, 0.7},
      {"OfBlocks", "critters", "torus"},
      {"OfARandomFire", kSpreadingFire, "torus,dead", 2, {}, 4, 0.9},
      {"OfAFireThatReadsItsPlace", kAgeingFire, "reflect,torus", 2, {}, 0, 0.9},
      {"OfPhasesOfFloats", kFadingHeat, "torus,dead"},
      {"OfAConvolution", kDriftingBlur, "dead,torus"}};
  return all;
}

RulePointer quiet_rule(const char* text, const Parameters& parameters) {
  if (text[0] != '\n') return rules::find_rule(text, {.parameters = parameters});
  const ScratchFiles folder;
  write_file(folder / "quiet.hpp", text);
  return rules::find_rule((folder / "quiet.hpp").string(), {.parameters = parameters});
}

QuietTwins::QuietTwins(const Rig& rig, const Problem& problem, const Layout& layout, engine::Skips skips,
                       double density)
    : problem_(problem), engines_{rig.simulate(problem, layout), rig.simulate(problem, layout, true, skips)} {
  each([&](engine::Engine& engine) {
    if (density == 0) return;
    engine.seed({density, 5});
    if (problem_.has_fields()) engine.start_fields({.has_states = true});
  });
}

void QuietTwins::each(const std::function<void(engine::Engine&)>& work) const {
  for (const auto& engine : engines_) work(*engine);
}

void QuietTwins::spark(const Box& box, int highest, std::mt19937_64& dice) const {
  Tile tile(box, problem_.format());
  const bool is_real = problem_.has_fields() && fields_of(*problem_.rule).front().type.kind == FieldType::kReal;
  for_each_point(box, [&](const Point& cell) {
    const auto state = static_cast<State>(drawn_below(highest + 1, dice));
    if (!problem_.format().whole_words) return tile.fill(cell, 1, state);
    tile.words()[tile.patch().box().index_of(cell)] = is_real ? std::bit_cast<Word>(static_cast<float>(state)) : state;
  });
  each([&](engine::Engine& engine) { engine.write(tile); });
}

void QuietTwins::advance(Index generations) const {
  each([&](engine::Engine& engine) { engine.advance(generations); });
  each(&engine::Engine::put_back_held);
  const std::vector<Totals> wanted = engines_[0]->replica_totals();
  EXPECT_EQ(engines_[1]->replica_totals(), wanted) << "after " << generations << " more";
}

double expect_same_when_skipping(const Rig& rig, const QuietCase& chosen, std::uint64_t seed) {
  std::mt19937_64 dice(seed);
  const RulePointer rule = quiet_rule(chosen.rule, chosen.parameters);
  const int dimensions = rule->dimensions();
  Problem problem{rule, {1, 1, 1}, parse_boundaries(chosen.boundaries, dimensions), 0, seed};
  const Point least = dimensions == kAxes ? Point{200, 50, chosen.replicas > 0 ? 6 : 50} : Point{600, 300, 1};
  for (int axis = 0; axis < dimensions; ++axis)
    problem.size[axis] = least[axis] + 2 * drawn_below(least[axis] / 4, dice);
  // Some kernels join the ends of rows of whole runs themselves.
  if (seed % 4 == 3) problem.size[kX] = 512;
  std::vector<Replica> replicas(chosen.replicas);
  for (Index z = 0; z < chosen.replicas; ++z) replicas[z] = {rule, seed + z};
  if (!replicas.empty()) problem.set_replicas(replicas);

  const std::vector<Point> splits = rig.splits(problem.replicas ? kAxes : dimensions);
  const Layout layout{.split = splits[drawn_below(std::ssize(splits), dice)],
                      .halo_depth = 2 + drawn_below(rule->reach() > 1 || dimensions == kAxes ? 3 : 16, dice),
                      .overlap = dice() % 2 == 0};
  SCOPED_TRACE(fmt::format("{} with seed {}: {} in {}, depth {}", chosen.name, seed,
                           format_extents(problem.size, kAxes), format_extents(*layout.split, kAxes),
                           *layout.halo_depth));
  const QuietTwins twins(rig, problem, layout, engine::Skips::kEagerly, chosen.density);
  for (int call = 0; call < 8; ++call) {
    if (call == 0 || dice() % 2 == 0) twins.spark(spark_box(problem, dice), chosen.highest, dice);
    if (call == 5 && problem.replicas) twins.each([&](engine::Engine& engine) { engine.hold(problem.replica_box(1)); });
    twins.advance(1 + drawn_below(dice() % 2 == 0 ? 4 : 60 / rule->reach(), dice));
  }
  return twins.skipping().skipped_updates();
}

}  // namespace halocell::test
