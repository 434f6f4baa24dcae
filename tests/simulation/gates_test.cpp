// A finite rule in C++ that is made into gates gives the cells that its own C++ does on the reference device.
#include <random>

#include "tests/simulation/field_run.hpp"
#include "tests/support/random_cpp_rule.hpp"

namespace halocell::test {
namespace {

class Gates : public FieldRun {
 protected:
  Record on_reference(Index steps) {
    const simulation::RunOptions kept =
        std::exchange(options, {.devices = {.backend = DeviceKind::kReference, .threads = 1}});
    Record record = go(steps);
    options = kept;
    return record;
  }

  /// On one block, and on several with a deep halo and a resume. Gives the kernel's name.
  std::string expect_reference_cells(Index steps = 13, int blocks = 4) {
    const Record wanted = on_reference(steps);
    const auto expect_same = [&](const Record& found) {
      EXPECT_EQ(found.totals, wanted.totals);
      EXPECT_EQ(found.results.back().observables, wanted.results.back().observables);
    };
    use(GetParam(), 1);
    options.layout = {};
    const Record whole = go(steps);
    expect_same(whole);
    use(GetParam(), blocks);
    const std::vector<Point> splits = possible_splits(wanted.problem, blocks);
    options.layout = {.split = splits[splits.size() / 2], .halo_depth = 5, .config = whole.config};
    options.outputs.checkpoint = {.path = folder / fmt::format("run-{}.h5", ++runs_), .resume = true};
    go(steps / 2 | 1);
    expect_same(go(steps));
    options.outputs = {};
    return whole.kernel;
  }

  /// Its layout follows from the seed too.
  std::string expect_made_up_rule(unsigned seed) {
    const RandomCppRule rule = random_cpp_rule(seed);
    std::mt19937 random(seed);
    const auto side = [&](int fours) { return 4 * (3 + random() % fours); };
    const auto width = random() % 4 == 0 ? 256 : side(90);
    const auto height = side(4);
    start(rule_of(rule.text), rule.dimensions == 1   ? fmt::format("{}", 8 * width)
                              : rule.dimensions == 2 ? fmt::format("{}x{}", width, 2 * height)
                                                     : fmt::format("{}x{}x12", width, height));
    std::string boundary;
    for (int axis = 0; axis < rule.dimensions; ++axis)
      boundary += std::string(axis > 0 ? "," : "") + (random() % 3 == 0 ? "dead" : "torus");
    request.boundary = Sourced{boundary};
    if (rule.dimensions < 3 && random() % 3 == 0) request.replicas = {{"param.p=0.02,0.3,0.97"}};
    SCOPED_TRACE(fmt::format("seed {} on {} ({}), {} lists of replicas:\n{}", seed, request.size->text, boundary,
                             request.replicas.size(), rule.text));
    return expect_reference_cells(11, 2 + static_cast<int>(random() % 5));
  }

  /// Some are too large for gates.
  void expect_made_up_rules(unsigned first, unsigned count) {
    unsigned in_gates = 0;
    for (unsigned seed = first; seed < first + count && !HasFailure(); ++seed)
      in_gates += expect_made_up_rule(seed) != "fields" ? 1 : 0;
    EXPECT_GE(in_gates, count * 3 / 4);
  }

  void expect_cells_of(const std::string& twin, const std::string& example, const std::string& size,
                       const std::string& kernel) {
    soup(twin, size, 0.4);
    const std::vector<std::uint8_t> wanted = cells_after<std::uint8_t>(19);
    const Record built_in = go(1);
    soup(source_path("examples/rules/" + example), size, 0.4);
    EXPECT_EQ(cells_after<std::uint8_t>(19), wanted);
    options.outputs = {};
    EXPECT_EQ(expect_reference_cells(), kernel);
    EXPECT_EQ(built_in.kernel, kernel);
    EXPECT_LE(*go(1).gates, *built_in.gates * 1.1);
  }

 private:
  int runs_ = 0;
};
INSTANTIATE_TEST_SUITE_P(Cpu, Gates, ::testing::Values(DeviceKind::kCpu));
INSTANTIATE_TEST_SUITE_P(Gpu, Gates, ::testing::Values(DeviceKind::kCuda));

TEST_P(Gates, HighLifeIsItsTwin) { expect_cells_of("B36/S23", "highlife.hpp", "203x41", "bit-sliced"); }
TEST_P(Gates, StarWarsIsItsTwin) { expect_cells_of("345/2/4", "star-wars.hpp", "203x41", "bit-sliced"); }
TEST_P(Gates, LifeInThreeDimensionsIsItsTwin) { expect_cells_of("3D4,5/5", "life-3d.hpp", "70x13x11", "streamed"); }
TEST_P(Gates, BoscosRuleIsItsTwin) {
  expect_cells_of("R5,C0,M1,S34..58,B34..45,NM", "bosco.hpp", "203x91", "running sums");
}

TEST_P(Gates, WhatTheStandardLibraryLendsARule) {
  start(rule_of(R"(#include <utility>
      FIELD(uint8_t, s, 0, 3);
      START { cell.s = random_below(4); }
      UPDATE(margolus) {
        for (int k : {0, 1}) if (block[k].s > block[k + 2].s) std::swap(block[k], block[k + 2]);
        block[0].s = std::max({block[1].s, block[2].s, block[3].s}) - min({block[1].s, block[2].s, block[3].s});
      })"),
        "202x42");
  EXPECT_EQ(expect_reference_cells(), "staged");
}

TEST_P(Gates, AHeatBathHasOnlyTheProbabilitiesThatCanOccur) {
  start(rule_of(R"(FIELD(uint8_t, s, 0, 2);
      START { cell.s = random_below(3); }
      UPDATE(checkerboard) {
        double w[3], all = 0;
        for (int k = 0; k < 3; ++k)
          all += w[k] = pow(2., (at(1, 0).s == k) + (at(-1, 0).s == k) + (at(0, 1).s == k) + (at(0, -1).s == k));
        const double r = random();
        cell.s = r < w[0] / all ? 0 : r < (w[0] + w[1]) / all ? 1 : 2;
      })"),
        "202x42");
  EXPECT_EQ(expect_reference_cells(), "staged");
}

TEST_P(Gates, ASumOfCallsDrawsFromLeftToRight) {
  start(rule_of(R"(FIELD(uint8_t, s, 0, 7);
      START { cell.s = random_below(8); }
      UPDATE {
        const auto hit = [&](int dx, int dy) { return at(dx, dy).s > 2 && chance(0.6); };
        cell.s = 1 + hit(-1, 0) + hit(1, 0) + 1 + (hit(0, 1) + hit(0, -1));
        cell.s += hit(1, 1) | hit(-1, 1) | hit(1, -1);
      })"),
        "203x41");
  EXPECT_EQ(expect_reference_cells(), "staged");
}

TEST_P(Gates, AnOrderThatCppLeavesOpenIsRefusedOnEveryBackEnd) {
  for (const std::string value : {"1 - draw() + draw()", "max(draw(), draw())", "-next() + next()", "n + next()",
                                  "next() * n", "max(n, next())"}) {
    start(rule_of("FIELD(uint8_t, s, 0, 3); START {} UPDATE { int n = cell.s; auto next = [&] { return n++; };"
                  "auto draw = [&] { return random_below(2); }; cell.s = (" +
                  value + ") & 3; }"),
          "20x20");
    for (const DeviceKind kind : {GetParam(), DeviceKind::kReference}) {
      use(kind, 1);
      EXPECT_THAT(going(1), is_refused_with("leaves their order open")) << value;
    }
  }
}

TEST_P(Gates, Sandpile) {
  start("sandpile", "203x41");
  request.boundary = Sourced{"dead"};
  EXPECT_EQ(expect_reference_cells(), "bit-sliced");
}

TEST_P(Gates, CrittersOnATorusAndBetweenWalls) {
  soup("critters", "202x42", 0.3);
  EXPECT_EQ(expect_reference_cells(37), "staged");
  soup("critters", "203x41", 0.3);
  request.boundary = Sourced{"dead"};
  expect_reference_cells(37);
}

TEST_P(Gates, PottsOnAWideTorusAndOneNarrowerThanAGroup) {
  start("potts", "4202x26");
  EXPECT_EQ(expect_reference_cells(), "staged");
  start("potts", "6x40", {{"temperature", 1.3}});
  expect_reference_cells();
}

TEST_P(Gates, FireAndIsing) {
  soup(source_path("examples/rules/fire.hpp"), "256x90", 0.5, {{"lightning", 0.003}, {"growth", 0.2}});
  EXPECT_EQ(expect_reference_cells(30), "staged");
  soup(source_path("examples/rules/ising.hpp"), "130x22", 0.5);
  request.replicas = {{"param.temperature=0,1.5,2.3,40"}, {"seed=1,2"}};
  EXPECT_EQ(expect_reference_cells(), "staged");
}

TEST_P(Gates, AWideSumWithDraws) {
  start(rule_of(R"(RADIUS(6);
FIELD(int8_t, opinion, -1, 1);
constexpr int kWeights[3][5] = {{1, 2, 3, 2, 1}, {0, -1, 0, 5, 0}, {1, 1, 1, 1, 7}};
START { cell.opinion = random_below(3) - 1; }
UPDATE {
  const auto opinion = [](auto each) { return each.opinion; };
  const int mood = sum_over(disc(6), [](auto each) { return each.opinion < 1; }) - 75 + sum_over(kWeights, opinion);
  cell.opinion = chance(0.1) ? at(random_below(3) - 1, random_below(3) - 1).opinion : clamp(mood / 4, -1, 1);
})"),
        "300x90");
  request.boundary = Sourced{"torus,dead"};
  EXPECT_EQ(expect_reference_cells(7), "staged");
}

TEST_P(Gates, FollowsTheUsualPartsOfCpp) {
  start(rule_of(R"(#include <cmath>
#define NEIGHBOURS 4
#define FOR_EACH(i, n) for (int i = 0; i < (n); ++i)
#if NEIGHBOURS > 3
enum class Kind : uint8_t { kEmpty, kPrey, kHunter = 3 };
#else
#error
#endif
FIELD(uint8_t, kind, 0, 3);
FIELD(bool, flags[2]);
FIELD(int, age, -3, 4);
PARAMETER(int, lifetime, 4, 1, 4);
namespace {
struct Step {
  int dx, dy = 0;
  constexpr int length() const { return dx * dx + dy * dy; }
  static constexpr int kUnit = 1;
};
}
using Count = unsigned char;
constexpr Step kSteps[] = {{-1}, {1, 0}, {.dx = 0, .dy = -1}, {0, 1}};
static const float kWeights[2][2] = {0.5f, 0.25f, 1, 2};
constexpr int factorial(int n) { return n <= 1 ? 1 : n * factorial(n - 1); }
template <int Times, class T, int N> T scaled_sum(const T (&values)[N]) {
  T sum{};
  for (const T& value : values) sum += value * Times;
  return sum;
}
void swap_ints(int& a, int& b) { const int c = a; a = b, b = c; }
int pick(int value) { return value; }
int pick(float value) { return value > 1; }
START { cell = {uint8_t(random_below(4)), {chance(0.5), chance(0.5)}, random_below(8) - 3}; }
UPDATE {
  Count counts[4] = {};
  int oldest = -3, newest;
  for (auto [dx, dy] : kSteps) {
    const Cell other = at(dx, dy);
    counts[other.kind]++;
    if (other.age <= oldest) continue;
    newest = other.age;
    swap_ints(oldest, newest);
  }
  FOR_EACH(i, int(sizeof(kWeights) / sizeof(kWeights[0]))) cell.flags[i] ^= at(kSteps[i].dx, Step::kUnit).flags[1 - i];
  int left = counts[int(Kind::kPrey)];
  while (left >= 2) left -= 2;
  do { ++left; } while (false);
  const auto copied = [=] { return left; };
  left = 7;
  switch (static_cast<Kind>(cell.kind)) {
    case Kind::kEmpty:
      if (copied() == 2) { cell.kind = 1; break; }
      [[fallthrough]];
    case Kind::kPrey: {
      const unsigned wrapped = counts[3] - 1u;
      cell.kind = wrapped > 100 ? pick(kWeights[cell.flags[0]][cell.flags[1]]) : 3;
      break;
    }
    default:
      cell.kind = (scaled_sum<3>(counts) + factorial(3) + lowest_bit(counts[0] | 8) + kSteps[cell.kind].length()) % 4;
  }
  cell.age = oldest >= lifetime ? -3 : std::max(-oldest - 1, oldest) + (std::floor(2 * sin_turns(cell.kind / 8.0)) > 0);
})"),
        "150x20");
  EXPECT_EQ(expect_reference_cells(), "staged");
}

TEST_P(Gates, MadeUpRules) { expect_made_up_rules(0, 6); }

class LongGates : public Gates {};
INSTANTIATE_TEST_SUITE_P(Long, LongGates, ::testing::Values(DeviceKind::kCpu, DeviceKind::kCuda));

// --gtest_random_seed picks others.
TEST_P(LongGates, MadeUpRules) { expect_made_up_rules(100 + GTEST_FLAG_GET(random_seed), 40); }

}  // namespace
}  // namespace halocell::test
