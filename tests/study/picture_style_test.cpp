// Palettes, a rule's own colours, backgrounds, enlarging, colour bars and replicas in still pictures.
#include "tests/study/decoded_pictures.hpp"

namespace halocell::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsSupersetOf;
using ::testing::Not;
using ::testing::Pair;

class PictureStyles : public PictureTest {
 protected:
  /// Nothing changes. `burnt` is 0 in the left half, and each `id` is past 2^32.
  const std::string land = "--rule land.hpp --steps 0 --backend cpu ";
  const std::string row = "--rule /2/4 --input row.rle --size 4x1 --steps 0 --backend reference ";

  void SetUp() override {
    write("land.hpp", R"(
      FIELD(float, burnt); FIELD(float, height); FIELD(uint64_t, id);
      START { cell.burnt = x >= width / 2; cell.height = y; cell.id = (1ULL << 40) + y * width + x; }
      UPDATE {}
      COLOUR { if (cell.burnt > 0) return 0xff8c00; return {cell.height / 5, 0.2, 7}; })");
    write("row.rle", "x = 4, y = 1, rule = /2/4\n.ABC!");
  }

  void expect_the_same_on(const std::string& layout, const Launch& launch = {}) const {
    for (const char* flags :
         {"--rule land.hpp --steps 0 --background height", "--rule land.hpp --steps 0 --show id --palette grains",
          "--rule /2/4 --soup 0.3 --steps 5 --palette classes --colour-bar"}) {
      for (const char* side : {"9", "70"}) {
        const std::string problem = fmt::format("{} --size 70x45 --window 3,2,66,41 --picture-size {} ", flags, side);
        EXPECT_EQ(drawn(problem + layout, launch), drawn(problem + "--backend cpu")) << problem;
      }
    }
  }
};

class GpuPictureStyles : public PictureStyles {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_GPU();
    PictureStyles::SetUp();
  }
};

TEST_F(PictureStyles, ARulesOwnColoursAreTheDefault) {
  EXPECT_THAT(drawn(land + "--size 2x2").pixels, ElementsAre(0x0033ff, 0xff8c00, 0x3333ff, 0xff8c00));
  EXPECT_THAT(drawn(land + "--size 2x2 --show burnt").pixels, ElementsAre(0x440154, 0xfde725, 0x440154, 0xfde725));
}

TEST_F(PictureStyles, ABackgroundShowsWhereCellsAreZero) {
  EXPECT_THAT(drawn(land + "--size 2x3 --background height").pixels,
              ElementsAre(0x484848, 0xff8c00, 0x909090, 0xff8c00, 0xd8d8d8, 0xff8c00));
  EXPECT_THAT(drawn(land + "--size 2x2 --background height --palette blue,red").pixels,
              ElementsAre(0x484848, 0xff0000, 0xd8d8d8, 0xff0000));
}

TEST_F(PictureStyles, LargeGrainNumbersDifferAndAreNeverAveraged) {
  const std::string grains = land + "--size 96x60 --show id --palette grains";
  const Decoded whole = drawn(grains);
  EXPECT_EQ(whole.colours().size(), 96 * 60);
  const Decoded small = drawn(grains + " --picture-size 14");
  ASSERT_THAT(small.size(), Pair(14, 9));
  for (int i = 0; i < 14 * 9; ++i) EXPECT_EQ(small.pixels[i], whole.at(i % 14 * 7, i / 14 * 7)) << i;
}

TEST_F(PictureStyles, StatesTakeAScaleOrClasses) {
  EXPECT_THAT(drawn(row + "--palette 'White, #f00,0x00FF00,0000ff'").pixels,
              ElementsAre(0xffffff, 0xff0000, 0x00ff00, 0x0000ff));
  EXPECT_THAT(drawn(row + "--palette gray").pixels, ElementsAre(0, 0x555555, 0xaaaaaa, 0xffffff));
  EXPECT_THAT(drawn(row + "--palette 0=white,1=red,2=blue,3=black --picture-size 2").pixels,
              ElementsAre(0xffffff, 0x0000ff));
  EXPECT_EQ(drawn(row + "--palette classes").colours().size(), 4);
}

TEST_F(PictureStyles, ACropOfACheckpointIsDrawnAsTheDevicesDrawIt) {
  const std::string style = " --window 5,3,50,30 --picture-size 17 --palette grains --enlarge 2 --backend reference";
  const Decoded direct = drawn("--rule /2/4 --size 64x40 --soup 0.3 --steps 4 --output all.h5" + style);
  EXPECT_EQ(drawn("--input all.h5 --steps 0" + style), direct);
}

TEST_F(PictureStyles, EnlargedCellsAreCrisp) {
  const Decoded plain = drawn(row);
  const Decoded large = drawn(row + "--enlarge 3");
  ASSERT_THAT(large.size(), Pair(12, 3));
  for (int i = 0; i < 36; ++i) EXPECT_EQ(large.pixels[i], plain.at(i % 12 / 3, 0));
}

TEST_F(PictureStyles, AColourBarStandsBesideThePictureWithItsHighEndUp) {
  const std::string flags = land + "--size 4x300 --show height --palette blue,red --enlarge 1";
  const Decoded plain = drawn(flags);
  const Decoded barred = drawn(flags + " --colour-bar");
  ASSERT_EQ(barred.height, 300);
  for (int i = 0; i < 4 * 300; ++i) ASSERT_EQ(barred.at(i % 4, i / 4), plain.pixels[i]);
  std::vector<int> bar;
  for (int y = 40; y < 300; ++y) {
    if (const int colour = barred.at(24, y); colour != 0 && colour != 0xffffff) bar.push_back(colour);
  }
  ASSERT_GT(bar.size(), 200);
  EXPECT_TRUE(std::ranges::is_sorted(bar, std::greater{}));
  EXPECT_EQ(bar.back(), 0x0000ff);
}

TEST_F(PictureStyles, ALegendHasTheStatesThatAreNotInViewToo) {
  const std::string flags = row + "--window 0,0,2,1 --palette white,red,green,blue";
  EXPECT_THAT(drawn(flags).colours(), Not(Contains(0x0000ff)));
  EXPECT_THAT(drawn(flags + " --colour-bar").colours(), IsSupersetOf({0xff0000, 0x008000, 0x0000ff}));
}

TEST_F(PictureStyles, AReplicaLooksAsItDoesAlone) {
  for (const char* problem : {"--size 20x12", "--rule 3D4,5/5 --size 8x6x5", "--rule W30 --size 20"}) {
    const std::string flags = fmt::format("{} --soup 0.4 --steps 6 --backend reference ", problem);
    EXPECT_EQ(drawn(flags + "--replicas seed=5..8 --show-replica 2"), drawn(flags + "--seed 7"));
  }
}

TEST_F(PictureStyles, AMapLiesOverItsLayerWhereItsWorldFileSays) {
  write("map.hpp", R"(
    FIELD(uint8_t, s, 0, 1); STATE(clear, 0); STATE(fire, 1, "#ff0000"); LAYER(float, slope);
    START { cell.s = x >= 6; } UPDATE { if (cell.slope < 0) cell.s = fire; })");
  succeed("run --size 8x4 --soup 0.5 --seed 1 --steps 0 --output slope.png --backend reference");
  write("slope.pgw", "30\n0\n0\n-30\n1015\n4985\n");
  const Decoded slope = png("slope.png");
  const std::string map = "--rule map.hpp --layer slope=slope.png --steps 1 --background slope --backend cpu ";
  const Decoded whole = drawn(map + "--replicas seed=1..3 --show-replica 1");
  for (int i = 0; i < 32; ++i)
    EXPECT_EQ(whole.pixels[i], i % 8 >= 6 ? 0xff0000 : slope.pixels[i] == 0 ? 0x484848 : 0xd8d8d8) << i;
  EXPECT_EQ(read("drawn.pgw"), read("slope.pgw"));
  drawn(map + "--window 2,1,6,2 --picture-size 3 --enlarge 5");
  EXPECT_EQ(read("drawn.pgw"), "12\n0\n0\n-12\n1066\n4964\n");
}

TEST_F(PictureStyles, AnyLayoutDrawsTheSame) { expect_the_same_on("--backend reference --split 2x2", {.ranks = 4}); }

TEST_F(GpuPictureStyles, SlicesDrawWhatTheCpuDoes) { expect_the_same_on("--backend cuda --slices 4 --split 2x2"); }

TEST_F(PictureStyles, WhatCannotBeDrawnIsRefusedBeforeTheRun) {
  const std::string states = "run --output a.png " + row;
  expect_refusal(states + "--palette jet", "viridis, inferno");
  expect_refusal(states + "--palette 255,128,000", "is no colour");
  expect_refusal(states + "--palette 1=red,blue", "like 3=red");
  expect_refusal(states + "--palette 1=red,1=blue", "two colours");
  expect_refusal(states + "--palette grains --colour-bar", "too many");
  expect_refusal(states + "--palette classes --colour-range 0,1", "does not go with it");
  expect_refusal(states + "--background height", "has states");
  expect_refusal(states + "--enlarge 3000", "may be up to 2048");
  expect_refusal(states + "--show-replica 1", "no replica 1");
  expect_refusal("run --size 8x8 --soup 0.5 --steps 1 --replicas seed=1..3 --output a.png",
                 "--show-replica, from 0 to 2");
  expect_refusal("run --output a.png --size 8x8 --background slope " + land, "burnt, height, id");
  expect_refusal("run --output a.png --size 8x8 --colour-bar " + land, "has no scale");
  EXPECT_THAT(files(), ElementsAre("land.hpp", "row.rle"));
}

}  // namespace
}  // namespace halocell::test
