// A run goes on from a saved pattern, or from a checkpoint, as if it had never stopped.
#include <nlohmann/json.hpp>

#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

class SavedPatterns : public ProgramTest {
 protected:
  nlohmann::json run(const std::string& flags, const Launch& launch = {}) const {
    return halocell("run --backend reference --json " + flags, launch).json();
  }

  void expect_to_go_on(const std::string& problem, const std::vector<std::string>& files, const Launch& launch = {}) {
    const nlohmann::json wanted = run(problem + " --steps 9");
    EXPECT_GT(wanted.at("population"), 0) << problem;
    std::string outputs;
    for (const std::string& file : files) outputs += " --output " + file;
    run(problem + " --steps 3" + outputs, launch);
    for (const std::string& file : files) {
      const nlohmann::json record = run("--steps 6 --input " + file);
      for (const char* key : {"rule", "boundary", "generation", "checksum"})
        EXPECT_EQ(record.at(key), wanted.at(key)) << problem << " from " << file;
    }
  }
};

TEST_F(SavedPatterns, AMacrocellFileHoldsAllThatARunNeeds) {
  expect_to_go_on("--size 70x33 --boundary torus,dead --soup 0.4", {"a.mc"}, {.ranks = 2});
  expect_to_go_on("--rule B0123/S01 --soup-box 9x9 --soup 0.4", {"a.mc"});
  expect_to_go_on("--rule Life:T0,12 --soup-box 9x12 --soup 0.4", {"a.mc"});
  expect_to_go_on("--rule 'Life:K20*,15' --soup-box 18x15 --soup 0.4", {"a.mc"});
  expect_to_go_on("--rule W30 --size 101 --soup 0.4", {"a.mc"});
  expect_to_go_on("--rule ising --param temperature=3 --seed 8 --size 20x18 --soup 0.5", {"a.mc"});
  write(
      "own.rle",
      "x = 2, y = 1, rule = Creep\nAB!\n@RULE Creep\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n"
      "# Grows.\n\n0,1,0,0,0,2\n0,2,0,0,0,1\n@COLORS\n1 255 0 0\n");
  expect_to_go_on("--input own.rle", {"a.mc", "a.rle"});
  expect_refusal("run --rule 3D4,5/5 --size 9x9x9 --soup 0.5 --steps 1 --output a.mc", "write it to .rle3");
}

TEST_F(SavedPatterns, McellsGamesKeepTheirRules) {
  std::string long_rule = "NW1,NN2,NE4,WW8,ME0,EE16,SW32,SS64,SE128,HI3";
  for (int sum = 1; sum < 256; sum += 2) long_rule += fmt::format(",RS{0},RB{0}", sum);
  for (const auto& [game, rule] : {std::pair<std::string, std::string>{"Weighted Life", long_rule},
                                   {"Weighted Generations", "WeightedGen,C3,SW0;2;-1,PW1;2;1;2;2;1;2;1,RS4;6,RB2;3"},
                                   {"Cyclic CA", "R2/T2/C3/NN"},
                                   {"Margolus", "MS,D0;8;4;3;2;5;9;7;1;6;10;11;12;13;14;15"}}) {
    write("in.mcl",
          fmt::format("#MCell 4.20\n#GAME {}\n#RULE {}\n#BOARD 20x16\n#WRAP 1\n#L 3A$.A.A$A.2A\n", game, rule));
    expect_to_go_on("--input in.mcl", {"a.rle", "a.mc", "a.h5"});
  }
}

}  // namespace
}  // namespace halocell::test
