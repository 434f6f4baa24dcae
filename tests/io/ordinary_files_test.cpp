// Files as users really have them: cut short, of other number types and shapes, or of another kind altogether.
#include "base/file_kind.hpp"
#include "io/patterns/rle.hpp"
#include "tests/io/pattern_files.hpp"
#include "tests/support/npy_bytes.hpp"

namespace halocell::test {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;

class OrdinaryFiles : public PatternFiles {
 protected:
  OrdinaryFiles() : PatternFiles("input") {}
};

TEST_F(OrdinaryFiles, AnRleThatIsCutShortIsRefusedAndOneWithoutItsMarkIsNot) {
  expect_sample({"x = 12, y = 4\nbo$2bo2$12o", "x = 12, y = 4\nbo$2bo2$12o$\n"});
  for (const char* cut : {"x = 12, y = 4\nbo$2bo", "x = 12, y = 4\nbo$2bo2$", "x = 12, y = 1\n3o2b3o\n"})
    expect_refusal(cut, "cut short");
}

TEST_F(OrdinaryFiles, AnRleOfOursIsRefusedWhereverItIsCut) {
  Tile cells(Box::rectangle(0, 0, 70, 70), 1);
  for (Index i = 0; i < 70; ++i) cells.fill(i * 37 % 70, i, 1, 1);
  for (Index x = 50; x < 70; x += 2) cells.fill(x, 69, 1, 1);
  io::write_rle(folder / "whole.rle", {rule, {70, 70, 1}}, 0, cells.box(), [&](const Box& /*band*/) { return cells; });
  const std::string whole = read_file(folder / "whole.rle");
  const std::size_t mark = whole.find('!');
  EXPECT_EQ(live_box_of(whole.substr(0, mark)), cells.box());
  for (std::size_t length = 0; length < mark; ++length)
    EXPECT_THROW(live_box_of(whole.substr(0, length)), InputError) << length;
}

TEST_F(OrdinaryFiles, AnArrayMayBeFloat16HaveIdleAxesOrHoldSpins) {
  EXPECT_THAT(states_in(npy_bytes("'<f2'", "1, 3", std::vector<std::uint16_t>{0x3C00, 0x8000, 0x3C00})),
              ElementsAre(1, 0, 1));
  expect_refusal(npy_bytes("'>f2'", "1, 1", std::vector<std::uint16_t>{0x0038}), "is 0.5");
  for (const char* shape : {"1, 2, 2", "2, 2, 1", "1, 2, 1, 2, 1"}) {
    EXPECT_THAT(states_in(npy_bytes("'|i1'", shape, std::vector<std::int8_t>{1, -1, 1, 1})), ElementsAre(1, 0, 1, 1))
        << shape;
  }
  expect_refusal(npy_bytes("'<f4'", "1, 3", std::vector<float>{1, -1, 0}), "spins must all be -1 or +1");
  expect_refusal(npy_bytes("'<f4'", "1, 3", std::vector<float>{1, 0, -1}), "is -1");
  rule = rules::parse_rule("W30");
  EXPECT_EQ(io::open_pattern(folder.write("line.npy", npy_bytes("'|u1'", "5, 1", std::vector<char>(5))), rule.get())
                ->header()
                .frame,
            Box::rectangle(0, 0, 5, 1));
}

TEST_F(OrdinaryFiles, AnotherKindIsNamed) {
  for (const auto& [bytes, kind] : {std::pair("II*\0\10\0\0\0"s, "the TIFF is damaged"),
                                    {"\xFF\xD8\xFF\xE0", "JPEG"},
                                    {"CDF\1\0\0"s, "NetCDF"},
                                    {"%PDF-1.7\n", "PDF"},
                                    {"ncols 4\nnrows 4\n", "Esri"},
                                    {"0,1,0,1\n1,1,0,0\n", "table of numbers"},
                                    {"0.0e+00 1.0e+00 1.0e+00\n", "table of numbers"},
                                    {"<?xml version=\"1.0\"?>", "XML"},
                                    {"{\"rule\": 1}", "JSON"},
                                    {"\1\2\3\0\0\0"s, "a binary file"},
                                    {"x\0 \0=\0"s, "UTF-16"}}) {
    expect_refusal(bytes, kind);
  }
  EXPECT_THAT([] { check_is_text("x = 1\0"s, "a.rle"); }, is_refused_with("named as an RLE pattern, but has NUL"));
}

}  // namespace
}  // namespace halocell::test
