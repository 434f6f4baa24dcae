// A file that goes through halocell and comes out as RLE must look the same to bgolly: cells, rule, grid and position.
#include <nlohmann/json.hpp>

#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

const std::string kGollyFolder = "/usr/share/golly";

class GollyFiles : public ProgramTest {
 protected:
  void SetUp() override {
    if (shell("command -v bgolly && test -d " + kGollyFolder).exit_code != 0) SKIP_FOR_WANT_OF("Golly");
  }

  /// bgolly writes no position with its cells, so a second run asks where they lie.
  std::string as_golly_sees(const std::string& file, const std::string& algorithm, bool with_position) const {
    const Outcome outcome = shell(
        fmt::format("golly() {{ bgolly -a '{1}' -s {2}/Rules/ \"$@\" {0}; }}; golly -m 0 -o golly.rle >/dev/null && "
                    "echo edges | golly --exec - | grep 'Bounding box'",
                    file, algorithm, kGollyFolder));
    EXPECT_EQ(outcome.exit_code, 0) << outcome;
    return (with_position ? outcome.out : "") + read("golly.rle");
  }

  void convert(const std::string& file, const std::string& output = "ours.rle") const {
    halocell(fmt::format("run --backend reference --json --steps 0 --input {} --rule-dir {}/Rules --output {}", file,
                         kGollyFolder, output))
        .json();
  }

  void expect_same_on_its_grid(const std::string& file, const std::string& algorithm) const {
    convert(file);
    EXPECT_EQ(as_golly_sees("ours.rle", algorithm, true), as_golly_sees(file, algorithm, true)) << file;
  }

  /// We give an unbounded pattern a grid, which changes the header.
  void expect_same_cells(const std::string& file, const std::string& algorithm) const {
    const auto cells = [&](const std::string& name) {
      const std::string text = as_golly_sees(name, algorithm, false);
      return text.substr(text.find('\n'));
    };
    convert(file);
    EXPECT_EQ(cells("ours.rle"), cells(file)) << file;
  }
};

TEST_F(GollyFiles, EachFormatLiesWhereGollyPutsIt) {
  for (const char* text : {"#Life 1.05\n#R 23/36:P21,30\n#P -3 2\n.*\n***\n#P 5 -9\n*\n",
                           "#MCell 4.00\n#RULE 23/3\n#BOARD 20x21\n#L 3A$A\n",
                           "#MCell 4.00\n#RULE 23/3\n#BOARD 21x20\n#WRAP 1\n#L 2$3.4A$3.A\n",
                           "[M2]\n#R B3/S23:T41,40\n$$..*$...*$.***$\n4 1 0 0 1\n"}) {
    write("in", text);
    expect_same_on_its_grid("in", "HashLife");
  }
  write("in", "[M2]\n#R WireWorld:P9,8\n1 0 1 2 3\n2 1 0 0 1\n");
  expect_same_on_its_grid("in", "RuleLoader");
}

TEST_F(GollyFiles, EachFamilyComesBackWithItsRuleAndGrid) {
  for (const auto& [rule, cells, algorithm] : {std::array{"B2-a/S12:T20,15", "bo$3o", "QuickLife"},
                                               {"B2/S34H:P20,15", "bo$3o", "QuickLife"},
                                               {"MAPARYBFw:T20,15", "bo$3o", "QuickLife"},
                                               {"345/2/256:P20,15", ".A$XpAyO", "Generations"},
                                               {"12/2a/4:T20,15", ".A$2BC", "Generations"},
                                               {"R3,C4,M1,S5..9,B4..7,NN:T20,15", ".A$2BC", "Larger than Life"},
                                               {"Langtons-Loops:T20,15", ".A$2BG", "RuleLoader"}}) {
    write("in", fmt::format("#CXRLE Pos=-9,3\nx = 3, y = 2, rule = {}\n{}!\n", rule, cells));
    expect_same_on_its_grid("in", algorithm);
  }
}

TEST_F(GollyFiles, OurMacrocellFilesLieWhereTheirPatternsDid) {
  for (const auto& [rule, cells, algorithm] : {std::array{"B36/S23", "bo$3o", "HashLife"},
                                               {"B3/S23:P21,15", "bo$3o", "HashLife"},
                                               {"345/2/256:T20,15", ".A$XpAyO", "Generations"},
                                               {"Banks-I", "bo$3o", "RuleLoader"},
                                               {"Langtons-Loops", ".A$2BG", "RuleLoader"}}) {
    write("in", fmt::format("#CXRLE Pos=-9,3\nx = 3, y = 2, rule = {}\n{}!\n", rule, cells));
    convert("in", "ours.mc");
    EXPECT_EQ(as_golly_sees("ours.mc", algorithm, true), as_golly_sees("in", algorithm, true)) << rule;
  }
}

TEST_F(GollyFiles, DblifeAndFurtherKeysAreReadAsGollyReadsThem) {
  for (const char* text :
       {"! sample\n2k6h@!\n.O\n2.O9.3O\n.\n12O\n", "x = 3, y = 2, h = 5, v = -7, rule = B36/S23, fps = 9\nbo$3o!\n"}) {
    write("in", text);
    expect_same_on_its_grid("in", "QuickLife");
  }
}

TEST_F(GollyFiles, PatternsOfGollysCollectionKeepTheirCells) {
  const std::string folder = kGollyFolder + "/Patterns/";
  expect_same_on_its_grid(folder + "Generations/Banner.mcl", "Generations");
  expect_same_on_its_grid(folder + "Larger-than-Life/Bosco.mcl", "Larger than Life");
  expect_same_on_its_grid(folder + "WireWorld/clocks.mcl", "RuleLoader");
  expect_same_cells(folder + "Life/Breeders/breeder.lif", "QuickLife");
  expect_same_cells(folder + "HashLife/ruler.mc", "HashLife");
  expect_same_cells(folder + "WireWorld/primes.mc", "RuleLoader");
}

}  // namespace
}  // namespace halocell::test
