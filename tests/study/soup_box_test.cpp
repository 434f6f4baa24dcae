// A soup in a box, through the program.
#include <nlohmann/json.hpp>

#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

class SoupInABox : public ProgramTest {
 protected:
  using Rows = std::vector<std::string>;

  nlohmann::json run(const std::string& flags, const Launch& launch = {}) const {
    return halocell("run --backend reference --json " + flags, launch).json();
  }

  /// The first generation on a grid of this size, a byte for each cell.
  Rows start_of(std::size_t width, std::size_t height, const std::string& flags) const {
    run(fmt::format("--size {}x{} --steps 0 --output start.npy {}", width, height, flags));
    const std::string bytes = read("start.npy");
    Rows rows;
    for (std::size_t y = 0; y < height; ++y) rows.push_back(bytes.substr(bytes.size() - (height - y) * width, width));
    return rows;
  }

  static Rows mirrored(Rows rows) {
    for (std::string& row : rows) std::ranges::reverse(row);
    return rows;
  }

  static Rows transposed(const Rows& rows) {
    Rows columns(rows.front().size());
    for (const std::string& row : rows) {
      for (std::size_t x = 0; x < row.size(); ++x) columns[x] += row[x];
    }
    return columns;
  }

  /// Of the reflections in the four axes, and the turns, those that leave it as it is.
  static std::string invariances(const Rows& rows) {
    const Rows upside_down(rows.rbegin(), rows.rend());
    std::string found;
    for (const auto& [mark, image] : {std::pair{'|', mirrored(rows)},
                                      {'-', upside_down},
                                      {'\\', transposed(rows)},
                                      {'/', transposed(mirrored(upside_down))},
                                      {'2', mirrored(upside_down)},
                                      {'4', transposed(upside_down)}}) {
      if (image == rows) found += mark;
    }
    return found;
  }
};

TEST_F(SoupInABox, HasTheCellsOfAGridOfItsSizeWhereverItLies) {
  for (const std::string rule : {"Life", "hpp"}) {
    const std::string soup = fmt::format("--rule {} --soup 0.3 --seed 9", rule);
    const Rows plain = start_of(170, 6, soup);
    for (const auto& [at, x, y] : {std::tuple{"", 15U, 2U}, {"--at 29,1", 29U, 1U}}) {
      Rows expected(10, std::string(200, '\0'));
      for (std::size_t row = 0; row < plain.size(); ++row) expected[y + row].replace(x, 170, plain[row]);
      EXPECT_EQ(start_of(200, 10, fmt::format("{} --soup-box 170x6 --slices 2 --split 2x1 {}", soup, at)), expected);
    }
  }
}

TEST_F(SoupInABox, MayFillTheGridOfARuleOfBlocks) {
  const std::string soup = "--rule M0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15 --size 18x18 --soup 0.3 --steps 2";
  EXPECT_EQ(run(soup + " --soup-box 18x18").at("checksum"), run(soup).at("checksum"));
}

TEST_F(SoupInABox, HasItsSymmetryAndNoOther) {
  for (const auto& [name, wanted] : {std::pair{"C1", ""},
                                     {"C2", "2"},
                                     {"c4", "24"},
                                     {"D2_+", "|"},
                                     {"D2_x", "\\"},
                                     {"D4_+", "|-2"},
                                     {"D4_X", "\\/2"},
                                     {"D8", "|-\\/24"}}) {
    for (const std::size_t side : {16, 37}) {
      const Rows rows = start_of(side, side, fmt::format("--soup 0.5 --soup-box {0}x{0} --symmetry {1}", side, name));
      EXPECT_EQ(invariances(rows), wanted) << name << " " << side;
    }
  }
}

TEST_F(SoupInABox, CopiesTheFirstCellsInReadingOrderAcrossBlocks) {
  const Rows plain = start_of(1101, 4, "--soup 0.5");
  const Rows turned = start_of(1101, 4, "--soup 0.5 --soup-box 1101x4 --symmetry C2 --slices 3 --split 3x1");
  EXPECT_EQ(invariances(turned), "2");
  EXPECT_EQ(Rows(turned.begin(), turned.begin() + 2), Rows(plain.begin(), plain.begin() + 2));
}

TEST_F(SoupInABox, RunsOnAnEmptyPlaneAsItsPatternDoesOnAnyRanks) {
  const std::string soup = "--soup 0.5 --seed 4 --soup-box 17x17 --symmetry D2_x ";
  run(soup + "--steps 0 --output soup.rle");
  const nlohmann::json wanted = run("--input soup.rle --steps 60");
  const nlohmann::json record = run(soup + "--steps 60", {.ranks = 2});
  EXPECT_EQ(record.at("boundary"), "unbounded");
  EXPECT_EQ(record.at("soup_box"), nlohmann::json({17, 17}));
  EXPECT_EQ(record.at("symmetry"), "D2_x");
  EXPECT_GT(record.at("population"), 0);
  for (const char* key : {"checksum", "live_box"}) EXPECT_EQ(record.at(key), wanted.at(key));
}

TEST_F(SoupInABox, IsResumedOnlyAsItself) {
  const std::string soup = "--soup 0.5 --soup-box 16x16 --symmetry C4";
  run(soup + " --steps 20 --checkpoint c.h5");
  const std::string again = " --steps 50 --checkpoint c.h5 --resume";
  expect_refusal("run --soup 0.5 --soup-box 16x16" + again, "its soup's box is 16x16 with symmetry C4 at (-8, -8)");
  const nlohmann::json resumed = run(soup + again);
  EXPECT_EQ(resumed.at("start_generation"), 20);
  EXPECT_EQ(resumed.at("checksum"), run(soup + " --steps 50").at("checksum"));
}

TEST_F(SoupInABox, EachReplicaDrawsItsOwnInAnyDimensions) {
  for (const std::string problem :
       {"--size 40x30 --soup-box 12x12 --symmetry D4_x", "--rule W90 --size 99 --soup-box 21 --symmetry C2",
        "--rule 3D4,5/5 --size 12x12x9 --soup-box 6x6x4 --symmetry C4"}) {
    const nlohmann::json all = run(problem + " --steps 2 --replicas soup=0.3,0.6 --replicas seed=1,2").at("replicas");
    EXPECT_EQ(all.at(0).at("checksum"), run(problem + " --steps 2 --soup 0.3 --seed 1").at("checksum")) << problem;
    EXPECT_EQ(all.at(3).at("checksum"), run(problem + " --steps 2 --soup 0.6 --seed 2").at("checksum")) << problem;
  }
}

TEST_F(SoupInABox, IsForecast) {
  const auto seconds = [&](const std::string& flags) {
    const std::string problem = "predict --machine h100-infiniband --json --size 40000x40000 --steps 1 --soup 0.5 ";
    return halocell(problem + flags).json().at(0).at("total_seconds").get<double>();
  };
  EXPECT_GT(seconds("--soup-box 40000x40000 --symmetry D8"), seconds("--soup-box 16x16 --symmetry D8") + 1);
}

TEST_F(SoupInABox, IsRefusedWithTheCause) {
  for (const auto& [flags, words] : {std::pair{"--soup-box 9x9", "needs --soup P"},
                                     {"--soup 0.5 --size 9x9 --symmetry C2", "that of a --soup-box"},
                                     {"--soup 0.5 --soup-box 9x8 --symmetry C4", "needs a square box"},
                                     {"--soup 0.5 --soup-box 9x9 --symmetry D3", "must be C1, C2, C4, D2_+"},
                                     {"--soup 0.5 --soup-box 9x9 --symmetry D8_1", "on a cell if they are odd"},
                                     {"--soup 0.5 --soup-box 9x9x9", "the soup's box '9x9x9'"},
                                     {"--soup 0.5 --soup-box 9x9 --size 20x8", "do not fit on a grid of 20x8"},
                                     {"--soup 0.5 --soup-box 9x9 --rule ising", "give --size"},
                                     {"--soup 0.5 --soup-box 60000000000x60000000000", "past the limit"}}) {
    expect_refusal(fmt::format("run --steps 1 {}", flags), words);
  }
}

}  // namespace
}  // namespace halocell::test
