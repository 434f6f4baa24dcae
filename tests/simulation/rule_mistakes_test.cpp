// A mistake in a C++ rule, or a run that blows up, gives no result on any back end.
#include <limits>

#include "tests/simulation/field_run.hpp"

namespace halocell::test {
namespace {

using ::testing::Each;

using Mistakes = FieldRun;
INSTANTIATE_TEST_SUITE_P(Cpu, Mistakes, ::testing::Values(DeviceKind::kCpu));
INSTANTIATE_TEST_SUITE_P(Gpu, Mistakes, ::testing::Values(DeviceKind::kCuda));

TEST_P(Mistakes, AnIndexOutsideAnyArrayEndsTheRun) {
  const std::string rule = rule_of(
      "FIELD(float, f[3]); FIELD(float, g); PARAMETER(int, way, 0); PARAMETER(int64_t, i, 2); START {}\n"
      "inline float get(const float a[3], long k) { return a[k]; } inline float own(const Cell& c, long k) {\n"
      "  return c.f[k]; }\nUPDATE {\n"
      "  if (way == 0) cell.g = at(1, 0).f[i];\n"
      "  if (way == 1) cell.f[i] = 1;\n"
      "  if (way == 2) cell.g = own(cell, i);\n"
      "  if (way == 3) { auto& all = cell.f; all[i] += 1; }\n"
      "  if (way == 4) { float local[3]; local[i] = 1; cell.g = local[0]; }\n"
      "  if (way == 5) { const float table[2][3] = {{1, 2, 3}, {4, 5, 6}}; cell.g = table[0][i]; }\n"
      "  if (way == 6) cell.g = get(cell.f, i);\n}\n");
  for (const auto& [way, line] : {std::pair(0, 5), {1, 6}, {2, 3}, {3, 8}, {4, 9}, {5, 10}, {6, 2}}) {
    start(rule, "40x3", {{"way", 1.0 * way}});
    EXPECT_NO_THROW(go(9)) << way;
    for (const Index index : {Index{3}, Index{-1}, Index{1} << 32}) {
      start(rule, "40x3", {{"way", 1.0 * way}, {"i", static_cast<double>(index)}});
      EXPECT_THAT(going(9),
                  is_refused_with(fmt::format("line {}: the index {} is outside an array of 3", line, index)));
    }
  }
}

TEST_P(Mistakes, AWholeNumberDividedByZeroEndsTheRun) {
  const std::string rule = rule_of(
      "FIELD(int, n); PARAMETER(int, a, 2); PARAMETER(int, b, 3); PARAMETER(int, c, 4); START {}\nUPDATE {\n"
      "  cell.n = 100 - 9 * 3 / a * 2 + (1.0F / (a - a) > 0);\n  cell.n += 100 % b;\n  cell.n /= c + 0;\n}");
  start(rule, "4x1");
  EXPECT_THAT(cells_after<int>(1), Each(19));
  for (const auto& [name, line] : {std::pair("a", 3), {"b", 4}, {"c", 5}}) {
    start(rule, "4x1", {{name, 0}});
    EXPECT_THAT(going(1), is_refused_with(fmt::format("line {}: a whole number is divided by 0", line)));
  }
}

TEST_P(Mistakes, ALocalStartsAtZeroAndAStaticIsAConstant) {
  start(rule_of("FIELD(float, u); PARAMETER(float, k, 1); START { cell.u = 1; }\n"
                "float weights[2] = {0.5F, 0.5F};\nstruct Pair { float a, b; };\n"
                "UPDATE { float s, t[2]; Pair p; Cell c; static const float own = k;\n"
                "  for (int d = -1; d <= 1; ++d) s += at(d, 0).u, t[1] += 1, p.b += 1, c.u += 1;\n"
                "  switch (generation) { case 0: s += 0; int n; s += n; break; default: break; }\n"
                "  cell.u = (s + t[1] + p.b + c.u) * own * (weights[0] + weights[1]); }"),
        "4x2");
  request.replicas = {{"param.k=1,2"}};
  const std::vector<float> cells = cells_after<float>(1);
  EXPECT_THAT(std::span(cells).first(8), Each(12));
  EXPECT_THAT(std::span(cells).last(8), Each(24));
  for (const char* body : {"UPDATE { static int n = 0; cell.u = ++n; }", "int n;\nUPDATE { cell.u = n++; }"}) {
    soup(rule_of(std::string("FIELD(int, u);\n") + body), "4x4", 0);
    EXPECT_THAT(going(1), is_refused_with("statics and globals are constants"));
  }
}

TEST_P(Mistakes, ARunThatBlowsUpNamesTheFieldAndKeepsItsCheckpoint) {
  start(rule_of("FIELD(int, n); FIELD(double, calm); FIELD(float, u[2]);\n"
                "START { cell.u[1] = x == 70 && y == 3; }\nUPDATE { cell.u[1] *= 65536; }"),
        "300x9");
  options.outputs.checkpoint = resumable;
  go(4);
  const std::string before = read_file(resumable.path);
  for (const int blocks : {1, 2}) {
    use(GetParam(), blocks);
    EXPECT_THAT(going(8), is_refused_with("the field u is NaN or infinite at (70, 3) in generation 8"));
    EXPECT_THAT(going(500), is_refused_with("the field u is NaN or infinite"));
  }
  EXPECT_EQ(read_file(resumable.path), before);
}

TEST_P(Mistakes, AFusedPassNoticesToo) {
  start(rule_of("FIELD(double, u); START { cell.u = x == 299 && y == 200; }\nUPDATE { cell.u *= 1e100; }"), "300x201");
  if (GetParam() == DeviceKind::kCuda) options.layout.config = KernelConfig{2, 4, 1, 128};
  EXPECT_NO_THROW(go(3));
  EXPECT_THAT(going(4), is_refused_with("the field u is NaN or infinite at (299, 200) in generation 4"));
}

TEST_P(Mistakes, AStartThatIsNotFiniteOrNoStateOfTheRulesIsRefused) {
  start(rule_of("FIELD(float, u); START { cell.u = 1 / float(x - 2); } UPDATE {}"), "4x1");
  EXPECT_THAT(going(0), is_refused_with("the field u is NaN or infinite at (2, 0)"));
  start_from(npy_bytes("'<f8'", "1, 2", std::vector{0.0, std::numeric_limits<double>::infinity()}), "heat");
  EXPECT_THAT(going(0), is_refused_with("element [0, 1] is inf, and a field must be finite"));
  start_from(npy_bytes("'|u1'", "1, 2", std::vector<char>{2, 3}), "sir");
  EXPECT_THAT(going(0), is_refused_with("state 3, and sir has only the states 0 to 2"));
  request.input = folder.write("start.rle", "x = 2, y = 1, rule = Life:T4,4\nAG!");
  EXPECT_THAT(going(0), is_refused_with("state 7"));
}

TEST_P(Mistakes, GrayScottStaysWithinBoundsFromAnySoup) {
  for (const double density : {0.02, 0.5, 1.0}) {
    soup("gray-scott", "48x48", density);
    EXPECT_THAT(cells_after<float>(500), Each(::testing::AllOf(::testing::Ge(0), ::testing::Le(1)))) << density;
  }
}

}  // namespace
}  // namespace halocell::test
