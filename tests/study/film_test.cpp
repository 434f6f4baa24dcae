// Films, decoded by giflib and ffmpeg.
#include <nlohmann/json.hpp>

#include <csignal>

#include "base/process.hpp"
#include "tests/study/decoded_pictures.hpp"

namespace halocell::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Pair;

class Films : public PictureTest {
 protected:
  const std::string soup = "run --size 33x21 --soup 0.4 --backend reference ";
  /// Its left column stays at 1, while the rest grows.
  const std::string ramp = "run --rule ramp.hpp --size 40x30 --backend cpu --enlarge 1 ";
  const std::string resumable = " --checkpoint run.h5 --resume";

  void SetUp() override {
    write("ramp.hpp",
          "FIELD(float, u); FIELD(float, hill); START { cell.u = y > 0; cell.hill = x; } UPDATE { cell.u += x * y * "
          "0.001f; }");
  }
};

class Mp4Films : public Films {
 protected:
  void SetUp() override {
    if (!find_program("ffmpeg") || !find_program("ffprobe")) GTEST_SKIP() << "ffmpeg is not installed";
  }
};

TEST_F(Films, EachFrameIsThePictureOfItsGenerationAndTheLastEndsIt) {
  succeed(soup +
          "--steps 9 --frames-every 4 --frames f.png --output f.gif --output end.png --enlarge 2 --frame-rate 30");
  const DecodedGif film = gif("f.gif");
  EXPECT_THAT(film.frames,
              ElementsAre(png("f-00000000.png"), png("f-00000004.png"), png("f-00000008.png"), png("end.png")));
  EXPECT_THAT(film.hundredths, ElementsAre(3, 4, 3, 3));
}

TEST_F(Films, FramesAndOutputGiveOneFileAndATinyGridIsEnlarged) {
  succeed(soup + "--steps 4 --frames-every 2 --frames a.gif");
  succeed(soup + "--steps 4 --frames-every 2 --output b.GIF");
  EXPECT_THAT(files(), ElementsAre("a.gif", "b.GIF", "ramp.hpp"));
  EXPECT_EQ(read("a.gif"), read("b.GIF"));
  ASSERT_EQ(gif("a.gif").frames.size(), 3);
  EXPECT_THAT(gif("a.gif").frames[0].size(), Pair(33 * 15, 21 * 15));
}

TEST_F(Films, AValueKeepsItsColourWhileTheRangeGrows) {
  succeed(ramp + "--steps 12 --output f.gif --output end.png");
  const std::vector<Decoded> frames = gif("f.gif").frames;
  ASSERT_EQ(frames.size(), 13);
  for (const Decoded& frame : frames) EXPECT_EQ(frame.at(0, 5), frames[0].at(0, 5));
  const Decoded end = png("end.png");
  ASSERT_GT(end.colours().size(), 256);
  for (std::size_t i = 0; i < end.pixels.size(); ++i)
    ASSERT_LE(colour_distance(frames.back().pixels[i], end.pixels[i]), 3);
}

TEST_F(Films, ARunThatEndsEarlyEndsItsFilm) {
  write("pair.rle", "o$bo$2bo!");
  succeed("run --input pair.rle --size 8x8 --steps 1000 --stop-on-extinction --output f.gif --backend reference");
  const std::vector<Decoded> frames = gif("f.gif").frames;
  ASSERT_EQ(frames.size(), 2);
  EXPECT_THAT(frames[1].colours(), ElementsAre(0));
}

TEST_F(Films, AnUnboundedGliderCrossesAStillView) {
  write("glider.rle", "x = 3, y = 3\nbo$2bo$3o!");
  const std::string run =
      "run --input glider.rle --steps 40 --frames-every 4 --output f.gif --enlarge 1 --backend reference";
  succeed(run);
  const std::vector<Decoded> frames = gif("f.gif").frames;
  ASSERT_EQ(frames.size(), 11);
  for (int i = 0; i < 11; ++i) {
    ASSERT_THAT(frames[i].size(), Pair(13, 13));
    EXPECT_EQ(std::ranges::count(frames[i].pixels, 0xffffff), 5);
    EXPECT_EQ(frames[i].at(i + 1, i), 0xffffff);
  }
  succeed(run + " --picture-size 3");
  for (const Decoded& frame : gif("f.gif").frames) EXPECT_THAT(frame.colours(), ElementsAre(0, 0xffffff));
}

TEST_F(Films, ALengthenedRunOnOtherRanksGivesTheSameFile) {
  const std::string film = ramp + "--frames-every 3 --background hill --colour-bar --output ";
  succeed(film + "whole.gif --steps 20");
  succeed(film + "parts.gif --steps 7" + resumable);
  succeed(film + "parts.gif --steps 12" + resumable, {.ranks = 2});
  succeed(film + "parts.gif --steps 20" + resumable);
  EXPECT_EQ(read("parts.gif"), read("whole.gif"));
  std::filesystem::remove(path("parts.gif"));
  succeed(film + "parts.gif --steps 20" + resumable);
  EXPECT_EQ(read("parts.gif"), read("whole.gif"));
}

TEST_F(Films, AStopOrAKillLeavesNoFilmAndLosesNoFrame) {
  const std::string film = "run --size 300x200 --soup 0.4 --backend reference --frames-every 10 --output ";
  const std::string endless = film + "parts.gif --steps 4000000" + resumable;
  const auto reel_bytes = [&] { return std::filesystem::file_size(path("run.h5.frames")); };
  write("run.h5.frames", "");
  Process stopped = start(endless + " --json");
  ASSERT_TRUE(eventually([&] { return reel_bytes() > 0; }));
  stopped.signal_rank(0, SIGTERM);
  const Outcome outcome = stopped.finish();
  ASSERT_EQ(outcome.exit_code, 75) << outcome;
  const std::size_t kept = reel_bytes();
  Process killed = start(endless);
  ASSERT_TRUE(eventually([&] { return reel_bytes() > kept; }));
  killed.signal_rank(0, SIGKILL);
  killed.finish();
  EXPECT_THAT(files(), Not(Contains("parts.gif")));

  const std::string steps =
      fmt::format(" --steps {}", nlohmann::json::parse(outcome.out)["generation"].get<int>() + 25);
  succeed(film + "parts.gif" + steps + resumable);
  succeed(film + "whole.gif" + steps);
  EXPECT_EQ(read("parts.gif"), read("whole.gif"));
}

TEST_F(Films, FramesOfAnotherViewAreKeptAndDamagedOnesCostNoFilm) {
  const std::string film = soup + "--frames-every 1 --enlarge 1 --output f.gif" + resumable;
  succeed(film + " --steps 4");
  const std::string first = read("f.gif");
  std::string reel = read("run.h5.frames");
  expect_refusal(film + " --steps 6 --window 0,0,9,9", "give those that the run began with");
  EXPECT_EQ(read("run.h5.frames"), reel);
  ++reel[reel.size() / 2];
  write("run.h5.frames", reel);
  EXPECT_THAT(halocell(film + " --steps 6").err, HasSubstr("the film starts at generation 4"));
  EXPECT_EQ(gif("f.gif").frames.size(), 3);
  EXPECT_EQ(read("f.gif.old"), first);
}

TEST_F(Films, AReplicasFilmEndsWithThatReplica) {
  const std::string line =
      "run --rule domany-kinzel --param p2=0.9 --size 40 --soup 0.5 --steps 60 --frames-every 1 --enlarge 1 "
      "--stop-on-extinction --backend reference ";
  succeed(line + "--replicas seed=3 --replicas param.p1=0.95,0.1 --show-replica 1 --output chosen.gif");
  succeed(line + "--seed 3 --param p1=0.1 --output alone.gif");
  EXPECT_LT(gif("alone.gif").frames.size(), 60);
  EXPECT_EQ(read("chosen.gif"), read("alone.gif"));
}

TEST_F(Films, AForecastCountsEveryFrame) {
  const auto beside_stepping = [&](const std::string& flags) {
    const auto row =
        halocell("predict --json --machine h100-infiniband --size 2048x2048 --steps 1000 " + flags).json()[0];
    return row["total_seconds"].get<double>() - row["step_seconds"].get<double>();
  };
  const double plain = beside_stepping("");
  const double few = beside_stepping("--output f.gif --frames-every 100") - plain;
  EXPECT_GT(few, 0);
  EXPECT_NEAR((beside_stepping("--frames f.gif") - plain) / few, 101.0 / 11, 0.5);
}

TEST_F(Films, AJobCarriesTheStyle) {
  const Outcome draft = halocell(
      "submit --dry-run --machine h100-infiniband --nodes 1 --job-dir job -- --size 4096x4096 --soup 0.3 --steps 100 "
      "--output f.gif --frames-every 5 --palette '#fff,red' --colour-bar --frame-rate 12.5");
  EXPECT_THAT(draft.out, AllOf(HasSubstr("#fff,red"), HasSubstr("colour-bar"), HasSubstr("12.5")));
}

TEST_F(Films, WhatCannotBeFilmedIsRefusedBeforeTheRun) {
  expect_refusal(soup + "--steps 9 --output f.gif --frame-rate 60", "up to 50 frames a second");
  expect_refusal(soup + "--steps 9 --output f.gif --frames f.gif", "twice");
  expect_refusal(soup + "--output f.gif --steps 2000000 --frames-every 1", "raise --frames-every");
  expect_refusal(soup + "--steps 9 --frames missing/f.gif", "cannot write");
  expect_refusal(soup + "--steps 9 --output f.mp4", "install the package ffmpeg", {.prelude = "export PATH=$PWD"});
  EXPECT_THAT(files(), ElementsAre("ramp.hpp"));
}

TEST_F(Films, AnFfmpegThatFailsCostsNothingElse) {
  write("ffmpeg", "#!/bin/sh\ncase \"$*\" in *-encoders*) echo ' mpeg4 ';; *) echo No room >&2; exit 1;; esac\n");
  std::filesystem::permissions(path("ffmpeg"), std::filesystem::perms::owner_all);
  write("f.mp4", "earlier");
  const Outcome outcome =
      halocell(soup + "--steps 3 --output f.mp4 --output f.gif", {.prelude = "export PATH=$PWD:$PATH"});
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_THAT(outcome.err, HasSubstr("No room"));
  EXPECT_EQ(read("f.mp4"), "earlier");
  EXPECT_EQ(gif("f.gif").frames.size(), 4);
}

TEST_F(Mp4Films, HaveTheFramesOfTheGifUnderAnyNameAndSize) {
  succeed(soup + "--steps 5 --enlarge 5 --frame-rate 25 --palette 204080,f0c020 --output f.gif --output=-a:b.mp4");
  std::filesystem::rename(path("-a:b.mp4"), path("f.mp4"));
  const auto stream = shell("ffprobe -v error -show_streams -of json f.mp4").json()["streams"][0];
  EXPECT_EQ(stream["r_frame_rate"], "25/1");
  ASSERT_EQ(stream["width"], 166);
  ASSERT_EQ(stream["height"], 106);
  const std::string rgb = shell("ffmpeg -v error -i f.mp4 -f rawvideo -pix_fmt rgb24 -").out;
  const std::vector<Decoded> wanted = gif("f.gif").frames;
  constexpr std::size_t kFrameBytes = std::size_t{3} * 166 * 106;
  ASSERT_EQ(rgb.size(), 6 * kFrameBytes);
  for (std::size_t number = 0; number < wanted.size(); ++number) {
    const Decoded frame = from_rgb(166, 106, reinterpret_cast<const std::uint8_t*>(&rgb[number * kFrameBytes]));
    for (int cell = 0; cell < 33 * 21; ++cell) {
      const int x = cell % 33 * 5 + 2;
      const int y = cell / 33 * 5 + 2;
      ASSERT_LT(colour_distance(frame.at(x, y), wanted[number].at(x, y)), 50) << number << ' ' << cell;
    }
  }
}

}  // namespace
}  // namespace halocell::test
