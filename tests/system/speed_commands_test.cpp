// tune and bench. No test here depends on which config is the fastest.
#include <nlohmann/json.hpp>

#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

using Json = nlohmann::json;
using ::testing::HasSubstr;

class SpeedCommands : public ProgramTest, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "cuda") {
      SKIP_WITHOUT_GPU();
    }
  }

  Outcome with_own_cache(const std::string& arguments) const {
    return halocell(arguments + " --json --threads 1 --backend " + GetParam(),
                    {.prelude = "export HALOCELL_CACHE=$PWD/cache"});
  }
};
INSTANTIATE_TEST_SUITE_P(Cpu, SpeedCommands, ::testing::Values("cpu"));
INSTANTIATE_TEST_SUITE_P(Gpu, SpeedCommands, ::testing::Values("cuda"));

TEST_P(SpeedCommands, RunsTakeTheConfigThatTuneKept) {
  const std::string run = "run --size 300x200 --soup 0.5 --steps 50";
  const Json before = with_own_cache(run).json();
  const Json tuning = with_own_cache("tune --size 300x200 --seconds 4").json();
  for (const Json& trial : tuning.at("trials")) EXPECT_NE(trial.at("verdict"), "gives wrong cells") << trial;
  const std::string kept =
      std::filesystem::relative(std::filesystem::directory_iterator(path("cache/tuned"))->path(), path(""));
  Json entry = Json::parse(read(kept));
  Json& config = entry.at("tuned_shapes").at(tuning.at("class").get<std::string>());
  EXPECT_EQ(config, tuning.at("shape"));

  config = "1,3,2,96";
  write(kept, entry.dump());
  const Json after = with_own_cache(run).json();
  EXPECT_EQ(after.at("kernel").at("width"), 96);
  EXPECT_EQ(after.at("checksum"), before.at("checksum"));

  write(kept, "{");
  const Outcome damaged = with_own_cache(run);
  EXPECT_THAT(damaged.err, HasSubstr("It is not used"));
  EXPECT_EQ(damaged.json().at("kernel"), before.at("kernel"));
}

TEST_P(SpeedCommands, ARowOfTheBenchmarkIsThePlainRun) {
  const Json table = with_own_cache("bench life-odd-dead heat --shrink 256").json();
  ASSERT_EQ(table.at("rows").size(), 2);
  const Json& row = table.at("rows").at(0);
  EXPECT_EQ(row.at("checksum"),
            with_own_cache("run --size 256x257 --boundary dead --soup 0.5 --steps 2048").json().at("checksum"));
  EXPECT_DOUBLE_EQ(row.at("logic_bound_cells_per_second"), table.at("gates_per_second").get<double>() * 32 / 8);
  EXPECT_TRUE(table.at("rows").at(1).at("logic_bound_cells_per_second").is_null());
}

TEST_P(SpeedCommands, EachTechniqueIsMeasuredOnAndOff) {
  const Json table = with_own_cache("bench life --techniques --shrink 256").json();
  std::vector<std::string> names;
  for (const Json& technique : table.at("techniques")) {
    names.push_back(technique.at("name"));
    EXPECT_GT(technique.at("cells_per_second_without"), 0);
  }
  EXPECT_THAT(names, testing::ElementsAre("circuit search", "fused generations", "bit packing", "aggregated atomics"));
  EXPECT_EQ(table.at("techniques").at(0).at("cells_per_second_with"),
            table.at("rows").at(0).at("cell_updates_per_second"));
}

using SpeedRequests = ProgramTest;

TEST_F(SpeedRequests, ThatCannotBeMetAreRefused) {
  expect_refusal("bench nothing", "there is no row 'nothing', only: life,");
  expect_refusal("bench --backend cpu --shrink 3", "a power of 2");
  expect_refusal("tune --size 8x8 --backend reference", "no kernel configs to tune");
  expect_refusal("tune --size 8x8", "tune runs in one process", {.ranks = 2});
}

}  // namespace
}  // namespace halocell::test
