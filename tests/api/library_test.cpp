// The public library, through its one header.
#include <halocell/halocell.hpp>

#include <cmath>
#include <numeric>

#include "tests/api/support.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/scratch_files.hpp"

namespace halocell::api {
namespace {

using ::testing::Each;
using Bytes = std::vector<std::uint8_t>;

TEST(Library, AGliderThatIsWrittenInCrossesTheBlocks) {
  Simulation life({.size = {70, 30}}, kThreeBlocks);
  EXPECT_EQ(life.population(), 0);
  const Bytes glider{0, 1, 0, 0, 0, 1, 1, 1, 1};
  life.write({{31, 2}, {3, 3}}, glider);
  life.advance(40);
  life.advance(40);
  EXPECT_EQ(life.generation(), 80);
  EXPECT_EQ(life.population(), 5);
  EXPECT_EQ(life.read({{51, 22}, {3, 3}}), glider);
  EXPECT_EQ(life.observables().at("density"), 5.0 / 2100);
  EXPECT_THAT(life.size(), ElementsAre(70, 30));
}

TEST(Library, AnUnboundedPatternOutgrowsTheStepsThatItWasMadeFor) {
  const ScratchFiles folder;
  const Problem pentomino{.input = folder.write("r.rle", "x = 3, y = 3\nb2o$2o$bo!"), .steps = 2};
  Simulation life(pentomino, kThreeBlocks);
  for (int leg = 0; leg < 4; ++leg) life.advance(25);
  Simulation unbroken(pentomino, kThreeBlocks);
  unbroken.advance(100);
  EXPECT_EQ(life.population(), 121);
  EXPECT_EQ(life.checksum(), unbroken.checksum());
  EXPECT_THAT(life.size(), ElementsAre(50, 24));
  life.write({}, Bytes(life.read().size(), 0));
  EXPECT_THAT(life.size(), ElementsAre(1, 1));
}

TEST(Library, AValueThatIsNotFiniteIsRefused) {
  Simulation plate({.rule = "heat", .size = {9, 9}}, kThreeBlocks);
  EXPECT_THAT(
      [&] {
        plate.write<float>({{}, {1, 1}}, {std::nanf("")}, "temperature");
      },
      is_refused_with("NaN or infinite"));
}

TEST(Library, WritingReplacesTheWindowAndNothingElse) {
  Simulation solid({.rule = "3D4,5/5", .size = {40, 5, 6}, .soup = 1}, kThreeBlocks);
  solid.write({{30, 1, 2}, {4, 2, 3}}, Bytes(24, 0));
  const Bytes all = solid.read();
  EXPECT_EQ(std::accumulate(all.begin(), all.end(), 0), 1200 - 24);
  EXPECT_THAT(std::span(all).subspan((4 * 5 + 2) * 40 + 29, 6), ElementsAre(1, 0, 0, 0, 0, 1));
}

TEST(Library, AFieldIsReadAndWrittenBesideTheOthers) {
  Simulation spots({.rule = "gray-scott", .size = {60, 40}}, kThreeBlocks);
  const Window corner{{}, {2, 1}};
  EXPECT_THAT(spots.read<float>({{30, 20}, {1, 1}}, "u"), ElementsAre(0.5F));
  spots.write<float>(corner, {0.25F, 0.75F}, "v");
  EXPECT_THAT(spots.read<float>(corner, "v"), ElementsAre(0.25F, 0.75F));
  EXPECT_THAT(spots.read<float>(corner, "u"), Each(1.0F));
  EXPECT_THAT([&] { spots.read<double>(corner, "u"); }, is_refused_with("pass as float, not as double"));
  EXPECT_THAT([&] { spots.read(); }, is_refused_with("only: float v, float u"));
}

TEST(Library, ASavedRunGoesOnAsAnUnbrokenOne) {
  const ScratchFiles folder;
  Simulation fire({.rule = "forest-fire", .parameters = {{"growth", 0.1}}, .size = {50, 20}, .soup = 0.5, .seed = 7},
                  kThreeBlocks);
  fire.advance(5);
  fire.save(folder / "fire.png");
  fire.save(folder / "fire.npy");
  Simulation copy({.rule = "forest-fire", .input = folder / "fire.npy"}, kThreeBlocks);
  EXPECT_EQ(copy.checksum(), fire.checksum());

  fire.save(folder / "fire.h5");
  Simulation later({.input = folder / "fire.h5"}, {.backend = Backend::kReference});
  for (Simulation* each : {&fire, &later}) each->advance(6);
  EXPECT_EQ(later.generation(), 11);
  EXPECT_EQ(later.checksum(), fire.checksum());
}

TEST(Library, BadInputIsNamedAndChangesNothing) {
  const auto starting = [](const Problem& problem, const Layout& layout) {
    return [=] { Simulation simulation(problem, layout); };
  };
  EXPECT_THAT(starting({.rule = "B9/S", .size = {8, 8}}, kThreeBlocks), is_refused_with("B9/S"));
  EXPECT_THAT(starting({.size = {8, 8}, .soup = 2}, kThreeBlocks), is_refused_with("from 0 to 1, not '2'"));
  EXPECT_THAT(starting({.size = {8, 8}}, {.slices = 0}), is_refused_with("slices must be"));
#if HALOCELL_WITH_MPI
  EXPECT_THAT([] { Simulation({.size = {8, 8}}, {}, MPI_COMM_WORLD); }, is_refused_with("MPI to be initialised"));
#endif

  Simulation life({.size = {9, 9}, .soup = 0.5}, kThreeBlocks);
  const std::string checksum = life.checksum();
  const Window pair{{}, {2, 1}};
  const Window outside{{8, 0}, {INT64_MAX, 1}};
  EXPECT_THAT([&] { life.write(pair, Bytes({1, 2})); }, is_refused_with("cannot be 2"));
  EXPECT_THAT([&] { life.write(pair, Bytes{1}); }, is_refused_with("takes 2 values, not 1"));
  EXPECT_THAT([&] { life.read(outside); }, is_refused_with("within the grid of 9x9"));
  EXPECT_THAT([&] { life.advance(-1); }, is_refused_with("by -1"));
  EXPECT_THAT([&] { life.save("life.txt"); }, is_refused_with("must end in"));
  EXPECT_EQ(life.checksum(), checksum);
}

TEST(Library, AForecastSettlesTheLayoutAndFallsWithTheNodes) {
  const Problem problem{.size = {500000, 500000}, .steps = 100000};
  const Layout layout{.machine = "h100-infiniband"};
  const Forecast one = forecast(problem, layout);
  const Forecast four = forecast(problem, layout, {.nodes = 4});
  EXPECT_NEAR(one.step_seconds / four.step_seconds, 4, 0.5);
  EXPECT_EQ(four.layout.split.at(0) * four.layout.split.at(1), 32);
  EXPECT_EQ(forecast(problem, four.layout, {.nodes = 4}).step_seconds, four.step_seconds);
  const Forecast pair = forecast(problem, {.gpus = std::vector{0, 1}, .machine = layout.machine});
  EXPECT_EQ(pair.layout.split.at(0) * pair.layout.split.at(1), 2);
  EXPECT_THAT(four.unmeasured, ElementsAre("the whole machine"));
  EXPECT_THAT([&] { forecast(problem, {}); }, is_refused_with("names a machine"));
  EXPECT_THAT([&] { forecast(problem, layout, {.nodes = 0}); }, is_refused_with("at least 1"));
}

}  // namespace
}  // namespace halocell::api
