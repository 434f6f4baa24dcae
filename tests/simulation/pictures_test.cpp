// Frames, pictures of fields and of space and time, and plots.
#include <png.h>

#include "io/images/painter.hpp"
#include "tests/simulation/measured_run.hpp"
#include "tests/support/npy_bytes.hpp"

namespace halocell::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class Pictures : public MeasuredRun {
 protected:
  io::Picture read_png(const std::string& name) const {
    png_image image{.version = PNG_IMAGE_VERSION};
    EXPECT_TRUE(png_image_begin_read_from_file(&image, (folder / name).c_str())) << name;
    io::Picture picture{image.width, image.height, image.format == PNG_FORMAT_RGB,
                        std::vector<std::uint8_t>(PNG_IMAGE_SIZE(image))};
    png_image_finish_read(&image, nullptr, picture.bytes.data(), 0, nullptr);
    return picture;
  }
};

std::vector<std::uint8_t> painted(const std::vector<double>& values, const std::optional<ValueRange>& range = {}) {
  const io::Sketch sketch{std::ssize(values), 1, values};
  io::Painter painter({.range = range});
  painter.survey(sketch);
  return painter.paint(sketch).bytes;
}

TEST(ColourMap, RunsOverTheRangeAndMarksWhatIsUndefined) {
  EXPECT_THAT(painted({2, 5, NAN}), ElementsAre(68, 1, 84, 253, 231, 37, 255, 0, 255));
  EXPECT_THAT(painted({0.5, 9}, ValueRange{0, 1}), ElementsAre(33, 145, 140, 253, 231, 37));
  EXPECT_THAT(painted({-0.5, 0, 1}), ElementsAre(110, 165, 215, 250, 250, 250, 160, 20, 35));
  EXPECT_THAT(painted({7}), ElementsAre(68, 1, 84));
}

TEST_F(Pictures, APixelOfAFieldIsTheMeanOfItsSquareOnAnyLayout) {
  request = {
      .rule = Sourced{folder.write("root.hpp", "FIELD(float, u); UPDATE {} PICTURE(0, 1) { return sqrt(cell.u); }")},
      .input =
          folder.write("start.npy", npy_bytes("'<f4'", "2, 5", std::vector<float>{0, 1, 1, 1, -1, 1, 0, 1, 1, 0}))};
  options.outputs = {.files = {folder / "a.png"}, .picture_size = 3};
  for (const int blocks : {1, 5}) {
    use(DeviceKind::kReference, blocks);
    go(0);
    EXPECT_THAT(read_png("a.png").bytes, ElementsAre(33, 145, 140, 253, 231, 37, 255, 0, 255)) << blocks;
  }
}

TEST_F(Pictures, ALineIsDrawnAgainstTime) {
  request = {.rule = Sourced{"W90"}, .size = Sourced{"7"}, .input = folder.write("dot.rle", "o!")};
  options.outputs = {.files = {folder / "a.png"}};
  go(2);
  std::string drawn;
  for (const std::uint8_t grey : read_png("a.png").bytes) drawn += grey == 255 ? 'o' : '.';
  EXPECT_EQ(drawn, std::string("...o...") + "..o.o.." + ".o...o.");
}

TEST_F(Pictures, AResumedAndLengthenedRunDrawsWhatAWholeOneDoes) {
  const std::string ramp =
      folder.write("ramp.hpp", "DIMENSIONS(1); FIELD(float, u); UPDATE { cell.u += at(-1).u / 16; }");
  for (const std::string& rule : {std::string("W30"), ramp}) {
    soup(rule, "100", 0.3);
    options.outputs = {.files = {folder / "whole.png"}, .picture_size = 20};
    go(70);
    options.outputs.files = {folder / "pieces.png"};
    options.outputs.checkpoint = {.path = folder / (rule == ramp ? "a.h5" : "b.h5"), .resume = true};
    go(13);
    go(70);
    EXPECT_EQ(read_png("whole.png").height, 70 / 4 + 1);
    EXPECT_EQ(read_file(folder / "pieces.png"), read_file(folder / "whole.png"));
  }
}

TEST_F(Pictures, AFrameIsWhatARunToItsGenerationWrites) {
  soup("Life", "40x30", 0.5);
  options.outputs = {.window = {5, 5, 20, 10}, .frames = folder / "f.png", .frames_every = 4};
  go(9);
  EXPECT_THAT(folder.names(), ElementsAre("f-00000000.png", "f-00000004.png", "f-00000008.png"));
  options.outputs = {.files = {folder / "a.png"}, .window = options.outputs.window};
  go(4);
  EXPECT_EQ(read_file(folder / "f-00000004.png"), read_file(folder / "a.png"));
}

TEST_F(Pictures, AnXdmfSeriesListsTheFramesOfEveryAttempt) {
  soup("Life", "40x30", 0.5);
  options.outputs = {.frames = folder / "a&b.xdmf", .frames_every = 4, .checkpoint = resumable};
  go(5);
  go(9);
  EXPECT_THAT(read_file(folder / "a&b.xdmf"),
              AllOf(HasSubstr("a&#38;b-00000000.data.h5:/state"), HasSubstr(R"(<Time Value="4"/>)"),
                    HasSubstr(R"(<Time Value="8"/>)"), HasSubstr(R"(Dimensions="2 31 41")")));
}

TEST_F(Pictures, FramesThatWouldDoHarmAreRefusedBeforeTheRun) {
  request = {.size = Sourced{"8x8"}, .input = folder.write("f-00000004.rle", "3o!")};
  options.outputs = {.frames = folder / "f.rle"};
  EXPECT_THAT(going(9), is_refused_with("has the name of a frame"));
  options.outputs = {.frames = folder / "f.png", .frames_every = 1};
  EXPECT_THAT(going(simulation::kMaxFrames), is_refused_with("raise --frames-every"));
  options.outputs = {.frames = folder / "missing/f.png"};
  EXPECT_THAT(going(9), is_refused_with("cannot write"));
  EXPECT_THAT(folder.names(), ElementsAre("f-00000004.rle"));
}

TEST_F(Pictures, APlotHasAChartForEachObservableAndStaysSmall) {
  soup("ising", "4x4", 0.5);
  request.replicas = {Sourced{"param.temperature=2,9"}};
  options.outputs = {.stats = stats, .plot = folder / "a.svg"};
  go(10000);
  const std::string plot = read_file(folder / "a.svg");
  EXPECT_THAT(plot, AllOf(HasSubstr(">ising: energy<"), HasSubstr(">ising: magnetisation<"),
                          HasSubstr(">temperature=9<"), HasSubstr(">10000<"), Not(HasSubstr("seed"))));
  EXPECT_LT(plot.size(), 200'000);
  options.outputs.stats.reset();
  EXPECT_THAT(going(1), is_refused_with("give --stats"));
}

}  // namespace
}  // namespace halocell::test
