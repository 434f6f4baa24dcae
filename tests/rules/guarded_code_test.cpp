#include "base/text.hpp"
#include "rules/cpp/program_reader.hpp"
#include "tests/support/expect.hpp"

namespace halocell::test {
namespace {

/// With the checks of indices written short.
std::string guarded(const std::string& code) {
  const std::string opened = replaced(rules::guarded_code(code), "::halocell::kernel::Bounds<decltype(", "<");
  return replaced(replaced(opened, ")>::checked((", ">"), "), __LINE__)", "");
}

std::string in_block(const std::string& code) {
  const std::string whole = guarded("UPDATE {" + code + "}");
  return whole.substr(8, whole.size() - 9);
}

TEST(GuardedCode, GivesEachLocalAValue) {
  EXPECT_EQ(in_block("unsigned long a, b = f<1, c, 2>(), *p, d[2][3];"),
            "unsigned long a{}, b = f<1, c, 2>(), *p{}, d[2][3]{};");
  EXPECT_EQ(in_block("Flow f; std::int8_t n; for (int i; i < n; ++i) { Cell c; }"),
            "Flow f{}; std::int8_t n{}; for (int i{}; i < n; ++i) { Cell c{}; }");
  EXPECT_EQ(in_block("struct { int a; } s; auto f = [&] { double t; return t; };"),
            "struct { int a; } s{}; auto f = [&] { double t{}; return t; };");
  EXPECT_EQ(guarded("struct A { A() {} float v; B b; };"), "struct A { A() {} float v{}; B b; };");
  EXPECT_EQ(guarded("#define SUM(f) { float s; \\\n f(s); }\n"), "#define SUM(f) { float s{}; \\\n f(s); }\n");
}

TEST(GuardedCode, LetsAJumpPassNoValue) {
  EXPECT_EQ(in_block("switch (k) { case 0: int a, b[2]; f(); default: g(); }"),
            "{ int a{}, b[2]{}; switch (k) { case 0:   ; f(); default: g(); }}");
  EXPECT_EQ(in_block("goto end; int a; end:;"), "goto end; int a; ::halocell::kernel::set_to_zero(a); end:;");
}

TEST(GuardedCode, MakesWhatCellsShareConstant) {
  EXPECT_EQ(guarded("int n; namespace a { float w = 1, v = 2; }"),
            "const int n{}; namespace a { const float w = 1, v = 2; }");
  EXPECT_EQ(guarded("int n(0); const int* p = 0;\n#define COUNT static int k = 0\n"),
            "const int n(0); const int*  const p = 0;\n#define COUNT const static int k = 0\n");
  EXPECT_EQ(in_block("static int n = 0; static const float k = rate;"),
            "const static int n = 0;  const float k = rate;");
}

TEST(GuardedCode, ChecksEachIndexAgainstWhatItGoesInto) {
  EXPECT_EQ(in_block("cell.f[i] = at(1, 0).f[k[j]];"), "cell.f[<cell.f>i] = at(1, 0).f[<at(1, 0).f>k[<k>j]];");
  EXPECT_EQ(in_block("if (a) t[i][j] += p->v[0] * (*q).v[1];"),
            "if (a) t[<t>i][<t[i]>j] += p->v[<p->v>0] * (*q).v[<(*q).v>1];");
  EXPECT_EQ(in_block("{} w[i] = 1; return w[j] & w[k];"), "{} w[<w>i] = 1; return w[<w>j] & w[<w>k];");
}

TEST(GuardedCode, LeavesAllElseAsItIs) {
  for (const char* code :
       {"constexpr int kA[2] = {1, 2}, kB[1] = {3}; inline float f(const float w[3], Cell* all[2], float (&r)[9]);",
        "template <class T, int N> struct V { T a[N], b[N]; union { int i; float f; }; T& operator[](int i); };",
        "#define NORTH(n) at(0, -1).n\n#define SAY(c) fail(#c)\nUPDATE { NORTH(f[1]); SAY(a[1] / b); a / 2; }",
        "struct E { explicit E() {} }; UPDATE { E all[2]; int (*call[2])(int) = {a, b}; }",
        "struct S { static const int k; }; const int S::k = 5; constexpr int n[int a[1]] = {};",
        "enum class E : unsigned char { kA, kB }; using Row = Cell[3]; typedef struct { int a; } Pair;",
        "constexpr struct { int a; } kTable[2] = {{1}, {2}}; struct D final : V<int, 2> { int bits : 3; };",
        "UPDATE { a * b; x and y; return z; goto done; auto [p, q] = f(); if (c) [[likely]] h([&] {}); }",
        "UPDATE { UNROLL for (const float v : cell.f) s += v; else_ = c ? a : b; static constexpr int k = 1; }"}) {
    EXPECT_EQ(rules::guarded_code(code), code);
  }
}

}  // namespace
}  // namespace halocell::test
