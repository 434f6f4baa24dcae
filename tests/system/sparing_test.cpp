// No command destroys work that cannot be made again, passes on damage, or mistakes a file's kind.
#include <nlohmann/json.hpp>

#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string kPlainRun = "run --backend reference --threads 1 --json ";
const std::string kSmallSoup = kPlainRun + "--size 8x8 --soup 0.5 ";

using Sparing = ProgramTest;

TEST_F(Sparing, NoOutputReplacesACheckpoint) {
  halocell(kSmallSoup + "--steps 9 --checkpoint long.h5 --record r.json").json();
  const std::string before = read("long.h5");
  for (const char* name : {"long.npy", "long.csv", "long.json", "long.data.h5"})
    fs::create_symlink("long.h5", path(name));
  for (const char* flag : {"--output long.h5", "--record long.h5", "--stats long.h5", "--output long.npy",
                           "--stats long.csv", "--output long.xdmf"}) {
    expect_refusal(kSmallSoup + "--steps 1 " + flag, "would be lost");
  }
  expect_refusal("gather --record r.json --csv long.csv", "would be lost");
  expect_refusal("predict --machine h100-infiniband --size 8x8 --steps 1 --csv long.h5", "would be lost");
  expect_refusal("calibrate --output long.json", "would be lost");
  EXPECT_EQ(read("long.h5"), before);
}

TEST_F(Sparing, AnOrdinaryOutputIsReplacedAndOneInDoubtIsKept) {
  fs::copy(source_path("tests/data/unbounded-v1.h5"), path("out.h5"));
  const std::string old = read("out.h5");
  for (const char* steps : {"1", "2"}) halocell(kSmallSoup + "--output out.h5 --steps " + steps).json();
  EXPECT_EQ(halocell(kPlainRun + "--input out.h5 --steps 0").json()["generation"], 2);
  EXPECT_THAT(files(), ::testing::ElementsAre("out.h5", "out.h5.old"));
  EXPECT_EQ(read("out.h5.old"), old);
}

TEST_F(Sparing, AMistypedCheckpointCostsNoRow) {
  halocell(kSmallSoup + "--steps 60 --stats whole.csv").json();
  halocell(kSmallSoup + "--steps 50 --stats s.csv --checkpoint life.h5 --resume").json();
  EXPECT_THAT(halocell(kSmallSoup + "--steps 3 --stats s.csv --checkpoint lfie.h5 --resume").err,
              HasSubstr("is now s.csv.old"));
  halocell(kSmallSoup + "--steps 60 --stats s.csv --checkpoint life.h5 --resume").json();
  EXPECT_EQ(read("s.csv"), read("whole.csv"));
}

TEST_F(Sparing, AWindowDoesNotReplaceItsInput) {
  halocell(kSmallSoup + "--steps 0 --output a.npy --output a.rle").json();
  for (const char* name : {"a.npy", "a.rle"}) {
    expect_refusal(fmt::format("{0}--input {1} --steps 0 --window 0,0,2,2 --output ./{1}", kPlainRun, name),
                   "would replace");
    EXPECT_EQ(halocell(fmt::format("{0}--input {1} --steps 1 --output {1}", kPlainRun, name)).exit_code, 0);
  }
}

TEST_F(Sparing, AWindowIsVerifiedByThePartsThatItMeets) {
  halocell(kPlainRun + "--size 64x600 --soup 1 --steps 0 --output full.h5").json();
  std::string bytes = read("full.h5");
  bytes[bytes.find(std::string(std::size_t{8} * 600, '\xFF')) + std::size_t{8} * 300] = 0;
  write("full.h5", bytes);
  EXPECT_EQ(halocell(kPlainRun + "--input full.h5 --steps 0 --window 0,0,8,256 --output a.npy").exit_code, 0);
  expect_refusal(kPlainRun + "--input full.h5 --steps 0 --window 0,250,8,8 --output b.npy", "is damaged");
  EXPECT_FALSE(fs::exists(path("b.npy")));
}

TEST_F(Sparing, AnOutputIsWhatItsNameSays) {
  expect_refusal("predict --machine h100-infiniband --size 8x8 --steps 1 --report a.svg", "end its name in .html");
  expect_refusal(kSmallSoup + "--steps 1 --stats a.npy", "end its name in .csv");
  expect_refusal(kSmallSoup + "--steps 1 --record a.csv", "end its name in .json");
  EXPECT_EQ(halocell(kSmallSoup + "--steps 1 --stats a.dat --record a.txt").exit_code, 0);
}

TEST_F(Sparing, NoObservableOverwritesAnotherAndNoRowHoldsTheSource) {
  write("m.hpp",
        "FIELD(int, n); PARAMETER(int, T, 3); START { cell.n = T; } UPDATE {}\n"
        "MEAN(m) { return cell.n; }\nMEAN(m_2) { return -1; }\n");
  const nlohmann::json record =
      halocell(kPlainRun + "--rule m.hpp --param t=4 --size 2x2 --steps 3 --burn-in 1 --record r.json").json();
  EXPECT_EQ(record["parameters"].dump(), R"({"T":4.0})");
  const nlohmann::json& means = record["means"];
  EXPECT_EQ(std::tie(means["m_2"]["mean"], means["m^2"]["mean"], means["m_3"]["mean"]), std::tuple(-1, 16, 64));
  EXPECT_EQ(means["m"]["withheld"], "too short");
  EXPECT_EQ(halocell("gather --record r.json --csv r.csv").exit_code, 0);
  EXPECT_THAT(read("r.csv"), ::testing::AllOf(HasSubstr("rule_digest"), Not(HasSubstr("FIELD"))));
}

TEST_F(Sparing, GatherReadsARecordOfAnySizeThatARunWrites) {
  const nlohmann::json record =
      halocell(kSmallSoup + "--rule ising --steps 3 --burn-in 1 --replicas seed=1..3 --record r.json").json();
  EXPECT_EQ(record["pooled"][0]["means"]["samples"], 6);
  write("r.json", read("r.json").append(70'000'000, ' '));
  EXPECT_EQ(halocell("gather --record r.json --csv r.csv").exit_code, 0);
  EXPECT_EQ(occurrences(read("r.csv"), "\n"), 4);
}

}  // namespace
}  // namespace halocell::test
