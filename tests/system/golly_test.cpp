// bgolly as the oracle. Rules with B0 are left out, as Golly shows another pattern in their place.
#include <nlohmann/json.hpp>

#include <sstream>

#include "tests/support/naive_grid.hpp"
#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

class Golly : public ProgramTest {
 protected:
  void SetUp() override {
    if (shell("command -v bgolly").exit_code != 0) SKIP_FOR_WANT_OF("bgolly");
  }

  NaiveGrid halocell_cells(const std::string& flags) const {
    halocell("run --backend cpu --threads 1 --json --output cells.npy " + flags).json();
    return NaiveGrid::from_npy(read("cells.npy"));
  }

  /// bgolly writes no position with its cells, so a second run asks where they lie. Some must be alive.
  NaiveGrid golly_cells(const std::string& input, int steps, std::int64_t width, std::int64_t height,
                        int start_generation = 0, std::string_view algorithm = "QuickLife") const {
    const Outcome outcome =
        shell(fmt::format("bgolly -a '{3}' -q -q -i 1 -m {2} -o golly.rle {1} >/dev/null && "
                          "{{ yes 'step 1' | head -n {0}; echo edges; }} | bgolly -a '{3}' --exec - {1} | "
                          "grep 'Bounding box' | tr -c '0-9-' ' '",
                          steps, input, start_generation + steps, algorithm));
    std::int64_t left = 0;
    std::int64_t top = 0;
    EXPECT_TRUE(std::istringstream(outcome.out) >> left >> top) << outcome;

    NaiveGrid grid{width, height};
    const std::string text = read("golly.rle");
    std::int64_t column = 0;
    std::int64_t row = height / 2 + top;
    std::int64_t count = 0;
    for (const char c : text.substr(text.find('\n', text.find("rule")))) {
      if (c >= '0' && c <= '9') count = 10 * count + c - '0';
      if (c != 'b' && c != 'o' && c != '$') continue;
      for (count = std::max<std::int64_t>(count, 1); count > 0; --count) {
        if (c == 'o') grid.cells.at(row * width + width / 2 + left + column) = 1;
        column = c == '$' ? 0 : column + 1;
        row += c == '$' ? 1 : 0;
      }
    }
    return grid;
  }
};

TEST_F(Golly, AgreesOnSoupsInEveryNeighbourhoodOnToriAndPlanes) {
  std::uint64_t seed = 0;
  for (const char* rule : {"B3/S23", "B3678/S34678", "B2/S34H", "B13/S012V"}) {
    for (const char surface : {'T', 'P'}) {
      ++seed;
      const auto width = static_cast<std::int64_t>(57 + 11 * seed);
      const auto height = static_cast<std::int64_t>(50 + seed / 2);
      const std::string full_rule = fmt::format("{}:{}{},{}", rule, surface, width, height);
      write("soup.rle", NaiveGrid::random(width, height, seed).rle(full_rule));
      EXPECT_EQ(halocell_cells("--input soup.rle --steps 21"), golly_cells("soup.rle", 21, width, height)) << full_rule;
    }
  }
}

TEST_F(Golly, AgreesOnLargerThanLifeInEachShape) {
  for (const char* rule : {"R5,C0,M1,S34..58,B34..45,NM:T90,61", "R4,C0,M0,S12..22,B14..19,NN:P90,61",
                           "R6,C0,M1,S40..70,B45..60,NC:T90,61"}) {
    write("soup.rle", NaiveGrid::random(90, 61, 5).rle(rule));
    EXPECT_EQ(halocell_cells("--input soup.rle --steps 6"), golly_cells("soup.rle", 6, 90, 61, 0, "Larger than Life"))
        << rule;
  }
}

TEST_F(Golly, PlacesAPatternOnItsGridWhereWeDo) {
  for (const std::string position : {"", "#CXRLE Pos=-9,3\n"}) {
    for (const std::int64_t side : {20, 21}) {
      write("in.rle", position + NaiveGrid::drawn({".o..", "..o.", "ooo."}).rle(fmt::format("B3/S23:T{0},{0}", side)));
      EXPECT_EQ(halocell_cells("--input in.rle --steps 8"), golly_cells("in.rle", 8, side, side)) << position << side;
    }
  }
}

TEST_F(Golly, ReadsOurPatternAtTheSamePosition) {
  write("seed.rle", NaiveGrid::drawn({".oo", "oo.", ".o."}).rle("B3/S23"));
  for (const std::string boundary : {"torus", "dead"}) {
    const std::string run = "--input seed.rle --size 61x48 --at 50,9 --boundary " + boundary;
    halocell_cells(run + " --steps 15 --output ours.rle");
    EXPECT_EQ(golly_cells("ours.rle", 60, 61, 48, 15), halocell_cells(run + " --steps 75")) << boundary;
  }
}

TEST_F(Golly, AgreesOnAnUnboundedPatternThatGrowsAtTheSpeedOfLight) {
  write("in.rle", "#CXRLE Pos=-1,-1\n" + NaiveGrid::drawn({"o..", ".oo", "o.o"}).rle("B13/S012V"));
  EXPECT_EQ(halocell_cells("--input in.rle --steps 30"), golly_cells("in.rle", 30, 63, 63));
  halocell("run --backend cpu --json --input in.rle --steps 11 --output mid.rle").json();
  EXPECT_EQ(golly_cells("mid.rle", 19, 63, 63, 11), golly_cells("in.rle", 30, 63, 63));
}

TEST_F(Golly, AgreesOnPatternFilesOfB0Rules) {
  for (const char* rule :
       {"B03/S23:T30,30", "B017/S018:T30,30", "B02/S2H:T30,30", "B01/S04V:T30,30", "B03/S23", "B017/S018"}) {
    write("in.rle", "#CXRLE Pos=-3,-3\n" + NaiveGrid::random(6, 6, 1).rle(rule));
    halocell("run --backend cpu --json --input in.rle --steps 3 --output mid.rle").json();
    halocell("run --backend cpu --json --input mid.rle --steps 2 --output end.rle").json();
    EXPECT_EQ(golly_cells("end.rle", 1, 40, 40, 5), golly_cells("in.rle", 6, 40, 40)) << rule;
  }
}

}  // namespace
}  // namespace halocell::test
