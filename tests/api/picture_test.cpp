// Pictures and films in memory.
#include <cmath>

#include "base/files.hpp"
#include "tests/api/support.hpp"

namespace halocell::api {
namespace {

std::vector<std::uint8_t> pixel_of(const Picture& picture, std::int64_t x, std::int64_t y) {
  const auto first = picture.rgb.begin() + 3 * (y * picture.width + x);
  return {first, first + 3};
}

TEST(PictureInMemory, ShowsTheWindowOfTheChosenReplica) {
  Simulation life({.size = {40, 30}, .replicas = {"seed=1,2"}}, kThreeBlocks);
  life.write({{12, 7, 1}, {1, 1, 1}}, std::vector<std::uint8_t>{1});
  const Picture picture =
      life.picture({.window = {10, 5, 8, 4}, .style = {.palette = "blue,red", .enlarge = 2, .replica = 1}});
  EXPECT_EQ(picture.width, 16);
  EXPECT_EQ(picture.rgb.size(), 3 * 16 * 8);
  EXPECT_THAT(picture.cells, ElementsAre(10, 5, 8, 4));
  EXPECT_THAT(pixel_of(picture, 5, 4), ElementsAre(255, 0, 0));
  EXPECT_THAT(pixel_of(picture, 6, 4), ElementsAre(0, 0, 255));
  EXPECT_THAT(life.picture({.picture_size = 10}).rgb,
              ::testing::AllOf(::testing::SizeIs(3 * 10 * 8), ::testing::Each(0)));
}

TEST(PictureInMemory, IsOneRowOfALineAndOneSliceOfASolid) {
  EXPECT_EQ(Simulation({.rule = "W30", .size = {90}}, kThreeBlocks).picture().height, 1);
  Simulation solid({.rule = "3D4,5/5", .size = {9, 6, 5}}, kThreeBlocks);
  solid.write({{1, 2, 4}, {1, 1, 1}}, std::vector<std::uint8_t>{1});
  EXPECT_THAT(solid.picture().rgb, ::testing::Each(0));
  EXPECT_THAT(pixel_of(solid.picture({.window = {0, 0, 4, 9, 6, 1}}), 1, 2), ElementsAre(255, 255, 255));
}

TEST(PictureInMemory, ABadViewIsRefusedAndTheSimulationLivesOn) {
  Simulation life({.size = {40, 30}, .soup = 0.5}, kThreeBlocks);
  const std::vector<View> views{{.window = {1, 2, 3}},
                                {.window = {0, 0, 41, 30}},
                                {.window = {INT64_MAX, 0, INT64_MAX, 1}},
                                {.window = {-1, 0, 0, 1}},
                                {.window = {0, 0, 1, 1, 1, 1, 1, 1}},
                                {.picture_size = 0},
                                {.picture_size = INT64_MAX},
                                {.show = "nothing"},
                                {.colour_range = {{0, std::nan("")}}, .style = {.palette = "grey"}},
                                {.style = {.palette = "nothing"}},
                                {.style = {.enlarge = -1}},
                                {.style = {.enlarge = INT64_MAX}},
                                {.style = {.replica = -1}},
                                {.style = {.replica = 1}}};
  for (const View& view : views) {
    EXPECT_THAT([&] { life.picture(view); }, is_refused_with("")) << &view - views.data();
    EXPECT_THAT([&] { Film(view).add(life); }, is_refused_with("")) << &view - views.data();
  }
  life.advance(1);
  life.finish();
  EXPECT_EQ(life.picture().height, 30);
}

TEST(FilmInMemory, HasOneScaleWherePicturesEachHaveTheirOwn) {
  Simulation heat({.rule = "heat", .size = {12, 9}}, kThreeBlocks);
  const View view{.show = "temperature", .style = {.palette = "grey", .enlarge = 1}};
  Film film(view);
  for (const float value : {1.F, 5.F}) {
    heat.write({{3, 2, 0}, {1, 1, 1}}, std::vector{value}, "temperature");
    film.add(heat);
    EXPECT_THAT(pixel_of(heat.picture(view), 3, 2), ElementsAre(255, 255, 255));
    EXPECT_THAT(film.frame(0).range, ::testing::Optional(ElementsAre(0, value)));
  }
  EXPECT_THAT(pixel_of(film.frame(0), 3, 2), ElementsAre(51, 51, 51));
  EXPECT_EQ(film.frame(1).rgb, heat.picture(view).rgb);
  EXPECT_EQ(film.frame(1).scale.at(600), 200);
  EXPECT_THAT([&] { film.frame(2); }, is_refused_with("no frame 2"));
}

TEST(FilmInMemory, FollowsAGliderAsARunsFilmDoes) {
  const ScratchFiles folder;
  const Problem glider{.input = folder.write("g.rle", "x = 3, y = 3\nbo$2bo$3o!"), .steps = 12};
  Film film;
  EXPECT_THAT([&] { film.save(folder / "own.gif"); }, is_refused_with("no frames"));
  Simulation life = Simulation::open({glider, kThreeBlocks, {.files = {folder / "run.gif"}, .frames_every = 4}});
  life.add(std::make_shared<Calling>([&](Simulation& cells) {
             film.add(cells);
             EXPECT_THROW(film.play([](const Picture&) { throw std::domain_error("enough"); }), std::domain_error);
           }),
           Trigger::every(4));
  life.finish();
  int frames = 0;
  film.play([&](const Picture& picture) {
    EXPECT_THAT(picture.cells, ElementsAre(0, 0, 6, 6));
    ++frames;
  });
  EXPECT_EQ(frames, 4);
  film.save(folder / "own.gif");
  EXPECT_TRUE(read_file(folder / "own.gif") == read_file(folder / "run.gif"));
  EXPECT_THAT([&] { film.save(folder / "own.png"); }, is_refused_with("film"));
}

}  // namespace

}  // namespace halocell::api
