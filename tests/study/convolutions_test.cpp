// Convolutions give the sums that the manual defines, bit for bit, on any back end and layout.
#include <nlohmann/json.hpp>

#include <cmath>
#include <random>

#include "compiler/ir/weights.hpp"
#include "tests/support/npy_bytes.hpp"
#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

using ::testing::HasSubstr;

/// Floats on a grid, and their convolution as the manual words it.
struct SummedGrid {
  Offset size;
  bool is_dead = false;
  std::vector<float> cells = {};

  float at(Offset cell) const {
    const Offset wrapped{(cell.x % size.x + size.x) % size.x, (cell.y % size.y + size.y) % size.y,
                         (cell.z % size.z + size.z) % size.z};
    return is_dead && wrapped != cell ? 0 : cells[(wrapped.z * size.y + wrapped.y) * size.x + wrapped.x];
  }

  float sum(const Offset& cell, const Offset& reach, const std::function<float(Offset)>& weight, bool pairs) const {
    float total = 0;
    for (int dy = -reach.y; dy <= reach.y; ++dy) {
      float row = 0;
      for_each_offset({reach.x, 0, reach.z}, [&](const Offset& d) {
        if (pairs && d.x > 0) return;
        const float other = pairs && d.x < 0 ? at(cell + Offset{-d.x, dy, d.z}) : 0;
        row = std::fma(weight({d.x, dy, d.z}), at(cell + Offset{d.x, dy, d.z}) + other, row);
      });
      total += row;
    }
    return total;
  }
};

class Convolutions : public ProgramTest, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "cuda") {
      SKIP_WITHOUT_GPU();
    }
  }

  nlohmann::json run(const std::string& flags, const std::string& backend = GetParam()) const {
    return halocell(fmt::format("run --json --backend {} {}", backend, flags)).json();
  }
  static std::string blocks(int count) {
    return fmt::format("--slices {}{}", count, GetParam() == "cuda" ? "" : " --threads 4");
  }

  /// One step of a rule that stores its sum, from random cells.
  void expect_defined_sums(int dimensions, const Offset& size, int radius, bool is_dead, bool is_mirrored) {
    SummedGrid grid{size, is_dead, std::vector<float>(std::size_t{1} * size.x * size.y * size.z)};
    std::mt19937 random(size.x);
    for (float& cell : grid.cells) cell = std::uniform_real_distribution<float>(-1, 1)(random);
    const std::array shapes{fmt::format("{},", size.x), fmt::format("{}, {}", size.y, size.x),
                            fmt::format("{}, {}, {}", size.z, size.y, size.x)};
    write("start.npy", npy_bytes("'<f4'", shapes.at(dimensions - 1), grid.cells));
    write("sum.hpp", fmt::format("DIMENSIONS({}); FIELD(float, u); UPDATE {{ cell.u = sum(); }}\n"
                                 "CONVOLUTION(sum, u, {}) {{ return ({} * 7 + dy * dy * 3 + dz * 5) % 11 / 13.0; }}",
                                 dimensions, radius, is_mirrored ? "abs(dx)" : "(dx + dy)"));
    const auto weight = [&](Offset d) {
      const int across = is_mirrored ? std::abs(d.x) : d.x + d.y;
      return static_cast<float>((across * 7 + d.y * d.y * 3 + d.z * 5) % 11 / 13.0);
    };
    const Offset reach{radius, dimensions > 1 ? radius : 0, dimensions > 2 ? radius : 0};
    std::vector<float> wanted(grid.cells.size());
    for (int i = 0; i < std::ssize(wanted); ++i)
      wanted[i] = grid.sum({i % size.x, i / size.x % size.y, i / size.x / size.y}, reach, weight, is_mirrored);
    for (const std::string& backend : {GetParam(), std::string("reference")}) {
      const std::string flags = "--rule sum.hpp --input start.npy --steps 1 --output end.npy --boundary ";
      EXPECT_EQ(run(flags + (is_dead ? "dead" : "torus"), backend).at("kernel").at("name"),
                backend == "reference" ? "fields" : "convolution");
      EXPECT_TRUE(npy_items<float>(read("end.npy")) == wanted) << backend << " with radius " << radius;
    }
  }

  void expect_one_result(const std::string& problem, const std::vector<std::string>& layouts,
                         const std::string& kernel = "convolution") const {
    const nlohmann::json wanted = run(problem, "reference");
    for (const std::string& layout : layouts) {
      const nlohmann::json found = run(fmt::format("{} {}", problem, layout));
      EXPECT_EQ(found.at("kernel").at("name"), kernel);
      for (const char* key : {"checksum", "observables"})
        EXPECT_EQ(found.value(key, nlohmann::json()), wanted.value(key, nlohmann::json())) << layout;
    }
  }
};
INSTANTIATE_TEST_SUITE_P(Cpu, Convolutions, ::testing::Values("cpu"));
INSTANTIATE_TEST_SUITE_P(Gpu, Convolutions, ::testing::Values("cuda"));

TEST_P(Convolutions, FollowTheirDefinitionInEachDimension) {
  expect_defined_sums(1, {301, 1, 1}, 64, false, true);
  expect_defined_sums(2, {67, 45, 1}, 6, true, true);
  expect_defined_sums(2, {5, 3, 1}, 4, false, false);
  expect_defined_sums(3, {19, 11, 7}, 2, true, false);
}

TEST_P(Convolutions, FollowItWithTooManyWeightsToWriteOut) {
  expect_defined_sums(2, {35, 9, 1}, 64, false, false);
  expect_defined_sums(3, {19, 7, 5}, 13, true, true);
}

TEST_P(Convolutions, LeniaIsTheSameOnAnyLayoutAndAfterResuming) {
  const std::string problem = "--rule lenia --size 131x77 --steps 12";
  expect_one_result(problem,
                    {"", "--halo-depth 3", blocks(2) + " --split 2x1", blocks(4) + " --split 2x2 --halo-depth 2",
                     GetParam() == "cuda" ? "--kernel-shape 4,1,2,64" : "--kernel-shape 1,1,1,48"});
  run("--rule lenia --size 131x77 --steps 5 --checkpoint run.h5");
  const nlohmann::json resumed = run(problem + " --checkpoint run.h5 --resume " + blocks(2));
  EXPECT_EQ(resumed.at("start_generation"), 5);
  EXPECT_EQ(resumed.at("checksum"), run(problem).at("checksum"));
  EXPECT_GT(resumed.at("population"), 100);
}

TEST_P(Convolutions, ServeSeveralFieldsPhasesReplicasAndObservables) {
  write("many.hpp", R"(FIELD(int8_t, n); FIELD(float, c[2]); FIELD(bool, b); FIELD(double, d);
PARAMETER(float, rate, 0.5); PARAMETER(float, reach, 3);
TABLE(float, w[3][5]) = {{1, 2, 0, 4, 5}, {-1, 0, 3, 0, 0}, {0.5, 0, 0, 0, 7}};
double bell(double r) { return portable_exp(-r * r); }
CONVOLUTION(wide, c[1], 5, normalised) { return bell(distance / reach); }
CONVOLUTION(tabled, c[0], 2) { return abs(dy) <= 1 ? w[dy + 1][dx + 2] : 0; }
CONVOLUTION(counts, n, 3) { return dx + 2 * dy; }
CONVOLUTION(flat, b, 4) { return dy == 0; }
CONVOLUTION(exact, d, 1, normalised) { return 1; }
#define MIXED (flat() + exact())
START { cell = {int8_t(random_bits()), {random(), random()}, chance(0.5), random()}; }
PHASE(first) { cell.c[0] += rate * (wide() - tabled() / 30); cell.b = counts() > 0; cell.d = MIXED / 9; }
PHASE(middle, 0) { cell.n += cell.b + x + random_below(3); }
PHASE(last, 3) { cell.c[1] = counts() / 1000 + at(3, -2).c[0] * y / 50; }
MEAN(seen) { return wide() * exact(); })");
  expect_one_result("--rule many.hpp --size 53x37 --boundary dead,torus --steps 5 --replicas rate=0.1,0.3",
                    {"", blocks(4) + " --split 2x2x1 --halo-depth 2"});
}

TEST_P(Convolutions, ServeWallsLayersAndSchedules) {
  std::vector<float> rates(std::size_t{45} * 31);
  std::ranges::generate(rates, [i = 0]() mutable { return static_cast<float>(++i % 7) / 7; });
  write("rate.npy", npy_bytes("'<f4'", "31, 45", rates));
  write("walled.hpp", R"(FIELD(float, u); LAYER(float, rate); PARAMETER(float, gain, 1);
CONVOLUTION(drift, u, 4, normalised) { return 9 + dx + 0.3 * dy; }
START { cell.u = random(); } UPDATE { cell.u += gain * cell.rate * (drift() - cell.u); })");
  expect_one_result(
      "--rule walled.hpp --layer rate=rate.npy --boundary reflect,fixed:2 --schedule gain=0:1,5:0.2 --steps 7",
      {"", blocks(4) + " --split 2x2 --halo-depth 3"});
}

TEST_P(Convolutions, KeepReplicasIn3DApart) {
  write("solid.hpp", R"(DIMENSIONS(3); FIELD(float, u); CONVOLUTION(mean, u, 2, normalised) { return 3 + dz; }
START { cell.u = random(); } UPDATE { cell.u = mean(); })");
  run("--rule solid.hpp --size 9x7x5 --steps 3 --replicas seed=1..2 --output both.npy");
  run("--rule solid.hpp --size 9x7x5 --steps 3 --seed 2 --output one.npy");
  const std::vector<float> both = npy_items<float>(read("both.npy"));
  EXPECT_EQ(std::vector(both.begin() + std::ssize(both) / 2, both.end()), npy_items<float>(read("one.npy")));
}

TEST_P(Convolutions, ServeACheckerboardOfFewStates) {
  for (const std::string range : {"", ", 0, 2"}) {
    write("spins.hpp", "FIELD(uint8_t, s" + range + R"();
CONVOLUTION(pull, s, 3, normalised) { return distance > 0 ? 1 / distance : 0; }
START { cell.s = random_below(3); }
UPDATE(checkerboard) { cell.s = chance(pull() / 2); cell.s += chance(0.5); })");
    expect_one_result("--rule spins.hpp --size 70x38 --steps 6", {"", blocks(2)},
                      range.empty() ? "convolution" : "fields");
  }
}

TEST_P(Convolutions, OfDoublesTakeThePlainKernel) {
  write("doubles.hpp", R"(FIELD(double, u); START { cell.u = 1 + 0x1p-40 * (x == 3 && y == 3); }
CONVOLUTION(mean, u, 1) { return dx == 1 ? 0.25 : dx == 0 && dy == 0 ? 0.25 : 0; } UPDATE { cell.u = mean(); })");
  const Outcome outcome =
      halocell("run --rule doubles.hpp --size 8x8 --steps 1 --output end.npy --backend " + GetParam());
  EXPECT_THAT(outcome.err, HasSubstr("line 2 declares a convolution in doubles"));
  const std::vector<double> cells = npy_items<double>(read("end.npy"));
  EXPECT_EQ(cells.at(2 * 8 + 2), 1 + 0x1p-42);
  EXPECT_EQ(cells.at(2 * 8 + 4), 1);
}

TEST_P(Convolutions, ThePortableExponentialIsCloseAndTheSameInWeights) {
  write("exp.hpp", R"(DIMENSIONS(1); FIELD(double, e[4]); FIELD(double, one);
CONVOLUTION(narrow, one, 64) { return portable_exp(dx * 1.37F); }
CONVOLUTION(wide, one, 64) { return portable_exp(dx * 10.9); }
START { cell.one = x == 64; }
UPDATE { cell = {{portable_exp(int(64 - x) * 1.37F), portable_exp((64 - x) * 10.9), narrow(), wide()}, 0}; })");
  run("--rule exp.hpp --size 129 --steps 1 --output end.npy");
  const std::vector<double> cells = npy_items<double>(read("end.npy"));
  for (std::size_t x = 0; x < 129; ++x) {
    const double* e = &cells.at(5 * x);
    const int dx = 64 - static_cast<int>(x);
    const double narrow = dx == -64 ? 0 : std::exp(double{static_cast<float>(dx) * 1.37F});
    EXPECT_NEAR(e[0], narrow, 2e-7 * narrow) << dx;
    EXPECT_NEAR(e[1], std::exp(dx * 10.9), 5e-16 * e[1]) << dx;
    EXPECT_EQ(e[2], e[0]) << dx;
    EXPECT_EQ(e[3], e[1]) << dx;
  }
}

TEST_P(Convolutions, TuningFindsNoConfigWithOtherCells) {
  const Outcome outcome = halocell("tune --json --rule lenia --size 200x100 --seconds 2 --backend " + GetParam(),
                                   {.prelude = "export HALOCELL_CACHE=$PWD/cache"});
  const nlohmann::json trials = outcome.json().at("trials");
  EXPECT_FALSE(trials.empty());
  for (const nlohmann::json& trial : trials) EXPECT_NE(trial.at("verdict"), "gives wrong cells") << trial;
}

class ConvolutionText : public ProgramTest {
 protected:
  void expect_refused(const std::string& text, const std::string& words, const std::string& flags = "") {
    write("mine.hpp", "FIELD(float, u); FIELD(float, v[2]); PARAMETER(float, p, 1);\n" + text);
    expect_refusal("run --rule mine.hpp --size 16x16 --steps 1 --soup 0.5 --backend cpu " + flags, words);
  }
};

TEST_F(ConvolutionText, MistakesInTheDeclarationAreNamed) {
  const auto refused = [&](const std::string& head, const std::string& words) {
    expect_refused(head + " { return 1; } UPDATE {}", "line 2: " + words);
  };
  refused("CONVOLUTION(s, u)", "this must be written CONVOLUTION(name, field, radius)");
  refused("CONVOLUTION(s, u, 3, true)", "this must be written");
  refused("CONVOLUTION(s, u, 65)", "a radius must be a plain number from 0 to 64");
  refused("CONVOLUTION(s, w, 3)", "'w' is no field");
  refused("CONVOLUTION(s, v, 3)", "'v' is no field, or element of one");
  refused("CONVOLUTION(s, v[2], 3)", "an index must be a plain number from 0 to 1");
  refused("CONVOLUTION(p, u, 3)", "the name p already has a meaning");
  refused("RADIUS(2); CONVOLUTION(s, u, 3)", "a radius of 3 is beyond the rule's RADIUS(2)");
}

TEST_F(ConvolutionText, MistakesInTheWeightsAreNamed) {
  const auto refused = [&](const std::string& body, const std::string& words, const std::string& flags = "") {
    expect_refused("CONVOLUTION(s, u, 2, normalised) { " + body + " } UPDATE { cell.u = s(); }", "line 2 " + words,
                   flags);
  };
  refused("return 1 / distance;", "gives a NaN or an infinity at dx = 0, dy = 0");
  refused("return dx;", "gives weights that add up to 0");
  refused("const float w[3] = {1, 2, 3}; return w[dx + 2];", "fails at dx = 1, dy = -2, dz = 0: an index is outside");
  for (const char* other : {"x", "random()", "cell.u", "s()"})
    refused(fmt::format("return {};", other), "makes them depend on more than the offset");
  refused("return p + dx * dx;", "makes them depend on p", "--replicas p=1,2");
  refused("return p + dx * dx;", "makes them depend on p", "--schedule p=0:1,5:2");
}

TEST_F(ConvolutionText, ASumCannotReachWhereCellsMayNotBeRead) {
  const std::string sum = "CONVOLUTION(s, u, 2) { return 1; }\n";
  expect_refused(sum + "START { cell.u = s(); } UPDATE {}", "line 3: a start cannot read other cells");
  expect_refused(sum + "PHASE(near, 1) { cell.u = s(); }", "line 3: at() reads beyond the declared RADIUS");
}

TEST_F(ConvolutionText, ARuleMayHaveItsOwnUseForTheWords) {
  write("mine.hpp", R"(FIELD(float, u); constexpr float CONVOLUTION = 2; float portable_exp(float v) { return v + 1; }
UPDATE { cell.u = portable_exp(CONVOLUTION); } MEAN(u) { return cell.u; })");
  EXPECT_EQ(halocell("run --json --rule mine.hpp --size 8x8 --steps 1 --soup 0.5").json().at("observables").at("u"), 3);
}

TEST_F(ConvolutionText, AWideLoopIsPointedToTheDeclaration) {
  write("mine.hpp",
        "RADIUS(4); FIELD(float, u);\nUPDATE { cell.u = sum_over(box(4), [](Neighbour n) { return n.u; }); }");
  EXPECT_THAT(halocell("run --rule mine.hpp --size 16x16 --steps 1 --soup 0.5").err,
              HasSubstr("line 2 reads many cells one by one. A weighted sum of them is far quicker as CONVOLUTION("));
}

TEST_F(ConvolutionText, AForecastGrowsWithTheWeightsAndNeedsNoCompiler) {
  const auto seconds = [&](const std::string& weight) {
    write("mine.hpp", "FIELD(float, u); UPDATE { cell.u = s(); } CONVOLUTION(s, u, 20) { return " + weight + "; }");
    return halocell("predict --json --machine h100-infiniband --rule mine.hpp --size 8192x8192 --steps 100",
                    {.prelude = "export HALOCELL_CXX=none"})
        .json()
        .at(0)
        .at("step_seconds")
        .get<double>();
  };
  const double round = seconds("1 + distance");
  EXPECT_LT(seconds("distance < 5"), round / 3);
  EXPECT_GT(seconds("99 + dx + 1.5 * dy"), round * 2);
}

}  // namespace
}  // namespace halocell::test
