#include "io/tables/tables.hpp"

#include <cmath>

#include "tests/support/expect.hpp"
#include "tests/support/npy_bytes.hpp"
#include "tests/support/scratch_files.hpp"

namespace halocell::test {
namespace {

using ::testing::ElementsAre;

class Tables : public ::testing::Test {
 protected:
  std::vector<double> numbers(std::string_view text, const std::vector<Index>& shape) const {
    return io::read_numbers(folder.write("t.csv", text), shape);
  }
  io::Columns columns(std::string_view text) const { return io::read_columns(folder.write("t.csv", text)); }

  ScratchFiles folder;
};

TEST_F(Tables, NumbersAreTheSameHoweverTheyAreSaved) {
  for (const char* text : {
           "1,2.5,-3\n4,5,600\n",
           "\xEF\xBB\xBF"
           "a,b,c\r\n1,2.5,-3\r\n4,5,600\r\n,,\r\n\r\n",
           "1;2,5;-3\n4;5;6E+02",
           "1\t2,5\t\xE2\x88\x92"
           "3\t\n+4\t5\t600\t\n",
           "# weights, by hand\n  1.0e+00   2.5e+00 -3  # first\n\n 4 5 600\n",
           ",0,1,2\n0,1,2.5,-3\n1,4,5,600\n",
           "fuel,a,b,c\ngrass,1,2.5,-3\n\"pine, \"\"old\"\"\",4,5,600\n",
           "sep=|\n\"1\"|\"2.5\"|\"-3\"\n4 | 5 | 600\n",
       }) {
    EXPECT_THAT(numbers(text, {2, 3}), ElementsAre(1, 2.5, -3, 4, 5, 600)) << text;
  }
}

TEST_F(Tables, AListIsARowOrAColumn) {
  for (const char* text : {"0 0.5 2", "0\n0.5\n2\n", "rate\n0\n0.5\n2\n", ",rate\n0,0\n1,0.5\n2,2\n", "0\n0,5\n2\n",
                           "water,0\ngrass,0.5,checked\npine,2\n"})
    EXPECT_THAT(numbers(text, {3}), ElementsAre(0, 0.5, 2)) << text;
}

TEST_F(Tables, NumbersOfAnotherShapeOrNoNumbersAreRefused) {
  const auto reading = [&](const char* text) { return [=, this] { numbers(text, {2, 3}); }; };
  EXPECT_THAT(reading("1,2\n3,4\n5,6\n"),
              is_refused_with("has 3 rows of 2 numbers from line 1 on, and must have 2 rows of 3"));
  EXPECT_THAT(reading("1,2,3\n4,5\n"), is_refused_with("t.csv:2: this row has 2 numbers"));
  EXPECT_THAT(reading("1,2,3\n4,,6\n"), is_refused_with("t.csv:2: a number is missing"));
  EXPECT_THAT(reading("1,2,3\n4,5,#N/A\n"), is_refused_with("t.csv:2: '#N/A' is not a number"));
  EXPECT_THAT(reading("1,2,inf\n4,5,6\n"), is_refused_with("t.csv:1: 'inf' is not a number"));
  EXPECT_THAT(reading("1,2,\"3\n4,5,6\n"), is_refused_with("t.csv:1: a quote is never closed"));
  EXPECT_THAT(reading("\xFF\xFE"
                      "1"),
              is_refused_with("UTF-16"));
  EXPECT_THAT(reading("# nothing\n"), is_refused_with("has no rows"));
}

TEST_F(Tables, AMarkThatMayPartThousandsNeedsEvidence) {
  EXPECT_THAT(numbers("1.500,2", {2}), ElementsAre(1.5, 2));
  EXPECT_THAT(numbers("1,500;0,25", {2}), ElementsAre(1.5, 0.25));
  for (const char* text : {"\"1,500\",2", "1.500;0,25", "1.500;2", "1,500\t2"})
    EXPECT_THAT([&] { numbers(text, {2}); }, is_refused_with("or one for thousands")) << text;
}

TEST_F(Tables, NumbersComeFromAnArray) {
  const std::string array = npy_bytes("'<i2'", "2, 3", std::vector<std::int16_t>{1, 4, 2, 5, 3, 6}, true);
  EXPECT_THAT(numbers(array, {2, 3}), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT([&] { numbers(array, {3, 2}); }, is_refused_with("shape is (2, 3), and must be (3, 2)"));
  EXPECT_THAT([&] { numbers(npy_bytes("'<f4'", "2,", std::vector<float>{1, NAN}), {2}); }, is_refused_with("finite"));
}

TEST_F(Tables, ColumnsAreFoundByTheirHeadings) {
  for (const char* text : {
           "generation,wind\n0,1.5\n60,2\n",
           "Wind at the mast\n\n Generation ; Wind \n0;1,5\n;\n60;2\n",
           "Station,12\ngeneration,wind\n0,1.5\n60,2\n",
           ",time,generation,wind\n0,2024-07-01 12:00,0,1.5\n1,\"July 1,\n1 pm\",60,2\n",
           "note,generation,wind\nfire #2,0,1.5\n#N/A,60,2\n",
           "# generation wind\n0.0e+00 1.5e+00\n6.0e+01 2.0e+00\n",
       }) {
    const io::Columns read = columns(text);
    EXPECT_THAT(read.values.at(read.find("generation").value_or(9)), ElementsAre(0, 60)) << text;
    EXPECT_THAT(read.values.at(read.find("wind").value_or(9)), ElementsAre(1.5, 2)) << text;
    EXPECT_FALSE(read.find("rain"));
  }
}

TEST_F(Tables, ACellThatIsNoNumberIsNamedWhenItIsUsed) {
  const io::Columns read = columns("generation,wind\n0\n\n5,calm\n");
  EXPECT_TRUE(read.is_blank(1, 0) && std::isnan(read.values[1][0]));
  EXPECT_THAT([&] { read.number(1, 1); }, is_refused_with("t.csv:4: in the column 'wind', 'calm' is not a number"));
  EXPECT_THAT([&] { columns("generation,wind\n0,1,5\n60,2,5\n"); }, is_refused_with("t.csv:2: this row has 3 cells"));
  EXPECT_THAT([&] { columns("0,1\n60,2\n"); }, is_refused_with("must name the columns"));
  EXPECT_THAT([&] { columns("a,a\n1,2\n").find("a"); }, is_refused_with("two columns named 'a'"));
}

}  // namespace
}  // namespace halocell::test
