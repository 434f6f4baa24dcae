// `halocell elements` as a user starts it: its files, its refusals, its ranks and its tuner.
#include <nlohmann/json.hpp>

#include "comm/libraries.hpp"
#include "tests/support/npy_bytes.hpp"
#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

using ::testing::DoubleEq;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using Reals = std::vector<double>;

class ElementsCommand : public ProgramTest {
 protected:
  ElementsCommand() {
    write("m.msh",
          "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n4\n2 0 0 0\n4 6 0 0\n6 0 1 0\n9 0 0 1\n$EndNodes\n"
          "$Elements\n1\n1 4 0 2 4 6 9\n$EndElements\n");
  }

  nlohmann::json record(const std::string& arguments, const Launch& launch = {}) const {
    return halocell(arguments + " --json --threads 1", launch).json();
  }

  void expect_the_same_as_alone(const std::string& flags, const Launch& launch) const {
    for (const std::string mesh : {"elements --box 9 --shape prism --warp 0.2 ", "elements --mesh m.msh "}) {
      record(mesh + "--matrix 1.mtx --load f1.npy --local k1.npy --backend cpu");
      EXPECT_GT(record(mesh + "--matrix 2.mtx --load f2.npy --local k2.npy " += flags, launch)["devices"], 1);
      EXPECT_TRUE(read("1.mtx") == read("2.mtx") && read("f1.npy") == read("f2.npy") &&
                  read("k1.npy") == read("k2.npy"));
    }
  }
};

TEST_F(ElementsCommand, WritesEveryPairOfNodesEvenIfZero) {
  const nlohmann::json json =
      record("elements --mesh m.msh --source -8 --matrix K.mtx --load F.npy --nodes x.npy --tags t.npy --local k.npy");
  EXPECT_EQ(json["entries"], 16);
  EXPECT_THAT(read("K.mtx"), StartsWith("%%MatrixMarket matrix coordinate real general\n4 4 16\n1 1 2.02777777777777"));
  EXPECT_THAT(read("K.mtx"), HasSubstr("\n3 4 0.0000000000000000e+00\n4 1 -"));
  EXPECT_THAT(npy_items<double>(read("F.npy")), Each(DoubleEq(-2)));
  EXPECT_THAT(npy_items<double>(read("x.npy")), ElementsAre(0, 0, 0, 6, 0, 0, 0, 1, 0, 0, 0, 1));
  EXPECT_THAT(npy_items<std::int64_t>(read("t.npy")), ElementsAre(2, 4, 6, 9));
  EXPECT_THAT(read("k.npy"), HasSubstr("'shape': (1, 4, 5)"));
}

TEST_F(ElementsCommand, ReadsCoefficientsOfAnyTypeAndOrder) {
  Reals by_rows(28);
  std::vector<std::int32_t> by_columns(28);
  for (int k = 0; k < 28; ++k) by_rows[k] = by_columns[k % 14 * 2 + k / 14] = k - 5;
  write("rows.npy", npy_bytes("'<f8'", "2, 14", by_rows));
  write("columns.npy", npy_bytes("'<i4'", "2, 14", by_columns, true));
  record("elements --box 1 --shape prism --coefficients rows.npy --matrix 1.mtx");
  EXPECT_EQ(record("elements --box 1 --shape prism --coefficients columns.npy --matrix 2.mtx")["equation"], "varying");
  EXPECT_EQ(read("1.mtx"), read("2.mtx"));
}

TEST_F(ElementsCommand, RefusesBadInputAndWritesNothing) {
  write("three.npy", npy_bytes("'<f8'", "3, 14", Reals(42)));
  write("nan.npy", npy_bytes("'<f8'", "14,", Reals(14, NAN)));
  write("mixed.msh", read_file(source_path("tests/fuzz/seeds/gmsh/plain-4.1-text.msh")));
  const std::vector<std::string> before = files();
  for (const auto& [flags, words] : std::initializer_list<std::pair<std::string, std::string>>{
           {"", "give --mesh FILE or --box N"},
           {"--mesh m.msh --box 2 --shape tet", "only one mesh"},
           {"--box 2", "--shape is missing"},
           {"--mesh m.msh --warp 0.1", "--warp is for --box"},
           {"--mesh none.msh", "none.msh: the mesh cannot be read"},
           {"--mesh three.npy", "begins with $MeshFormat"},
           {"--box 300 --shape tet", "past the limit"},
           {"--box 2 --shape prism --warp 3", "is tangled"},
           {"--box 8 --shape tet --warp -0.7", "folds over itself"},
           {"--mesh m.msh --coefficients three.npy", "must be (14) or (1, 14)"},
           {"--mesh m.msh --coefficients nan.npy", "must be a finite number"},
           {"--mesh m.msh --coefficients nan.npy --source 2", "only one of --source"},
           {"--mesh mixed.msh --local k.npy", "a mesh of one shape"},
           {"--mesh m.msh --load F.csv", "must end in .npy"},
           {"--mesh m.msh --load F.npy --nodes ./F.npy", "would replace F.npy"},
           {"--mesh m.msh --shared matrix --backend cpu", "--shared is for GPUs"},
           {"--mesh m.msh --shared all", "--shared must be none, or some of"}})
    expect_refusal("elements --matrix K.mtx " + flags, words);
  EXPECT_EQ(files(), before);
}

// Of the 6 devices, some have no row of the smaller mesh.
TEST_F(ElementsCommand, GivesTheSameOnSeveralRanks) {
  if (const auto why = comm::why_no_mpi()) GTEST_SKIP() << *why;
  expect_the_same_as_alone("--backend cpu --slices 2", {.ranks = 3});
}

TEST_F(ElementsCommand, GivesTheSameOnRanksThatShareAGpu) {
  SKIP_WITHOUT_GPU();
  if (const auto why = comm::why_no_mpi()) GTEST_SKIP() << *why;
  expect_the_same_as_alone("--backend cuda", {.ranks = 2});
}

TEST_F(ElementsCommand, TakesTheTunersWinnerAndItsTimings) {
  const Launch own_cache{.prelude = "export HALOCELL_CACHE=$PWD/cache"};
  const std::string mesh = " --backend cpu --box 5 --shape tet";
  EXPECT_EQ(record("predict elements" + mesh, own_cache)[0]["grade"], "estimated");
  const nlohmann::json kinds =
      record("tune elements --backend cpu --shape tet --equation poisson --trial-elements 2000", own_cache)["kinds"];
  ASSERT_EQ(kinds.size(), 1);
  EXPECT_GE(kinds[0]["trials"].size(), 6);
  const nlohmann::json run = record("elements" + mesh, own_cache);
  for (const char* key : {"variant", "storage", "vector_bits"}) EXPECT_EQ(run["kernels"][0][key], kinds[0][key]);
  EXPECT_EQ(run["forecast"]["grade"], "calibrated");
}

}  // namespace
}  // namespace halocell::test
