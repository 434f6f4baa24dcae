// What users see of skipping: the same files as with --skip off, and the share that was computed.
#include <nlohmann/json.hpp>

#include "tests/support/npy_bytes.hpp"
#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

class SkippingRuns : public ProgramTest {
 protected:
  /// By default, on two ranks, and in two runs with a checkpoint between them.
  void expect_as_without(const std::string& flags, int steps, double most_computed) const {
    const auto run = [&](const std::string& more, int until, int ranks = 0) {
      return halocell(
                 fmt::format("run --backend cpu --threads 1 --json --stats rows.csv --stats-every 150 {} --steps {} {}",
                             flags, until, more),
                 {.ranks = ranks})
          .json();
    };
    const nlohmann::json dense = run("--skip off", steps);
    const std::string rows = read("rows.csv");
    EXPECT_EQ(dense.at("computed_share"), 1);
    for (const int ranks : {0, 2}) {
      const nlohmann::json sparse = run("", steps, ranks);
      EXPECT_LT(sparse.at("computed_share"), most_computed);
      EXPECT_EQ(sparse.at("checksum"), dense.at("checksum"));
      EXPECT_EQ(read("rows.csv"), rows);
    }
    run("--checkpoint run.h5", steps / 2 / 150 * 150);
    EXPECT_EQ(run("--checkpoint run.h5 --resume --slices 3", steps).at("checksum"), dense.at("checksum"));
    EXPECT_EQ(read("rows.csv"), rows);
  }
};

TEST_F(SkippingRuns, OfAFireFront) {
  expect_as_without(
      fmt::format("--rule {} --size 2000x1400 --boundary dead --param centre=650 --schedule spread=0:0.1,600:0.3",
                  source_path("examples/rules/fire-front.hpp").string()),
      600, 0.3);
}

TEST_F(SkippingRuns, WakeForALayersNextFrame) {
  constexpr std::size_t kSide = 600;
  std::vector<std::uint8_t> rain(3 * kSide * kSide);
  for (std::size_t frame = 0; frame < 3; ++frame) rain[(frame * kSide + 100 + 200 * frame) * kSide + 599] = 9;
  write("rain.npy", npy_bytes("'|u1'", "3, 600, 600", rain));
  write("wet.hpp",
        "FIELD(int, wet); LAYER(uint8_t, rain); START { cell.wet = 0; }\n"
        "UPDATE { cell.wet = max(max(cell.wet, int(cell.rain)), max(at(-1, 0).wet, at(0, 1).wet) - 1); }");
  expect_as_without("--rule wet.hpp --size 600x600 --layer rain=rain.npy --layer-every rain=250", 900, 0.5);
}

TEST_F(SkippingRuns, AreRowsOfTheBenchmark) {
  const nlohmann::json table =
      halocell("bench gosper-gun fire-front --backend cpu --threads 1 --shrink 16 --json").json();
  EXPECT_TRUE(table.at("rows").empty());
  const nlohmann::json& rows = table.at("sparse_rows");
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0].at("steps"), 6250);
  EXPECT_LT(rows[0].at("computed_share"), 0.9);
  EXPECT_GT(rows[1].at("unskipped_step_seconds"), 0);
}

}  // namespace
}  // namespace halocell::test
