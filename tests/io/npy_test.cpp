#include "io/arrays/npy.hpp"

#include <bit>
#include <limits>

#include "rules/catalogue.hpp"
#include "tests/io/pattern_cells.hpp"
#include "tests/support/npy_bytes.hpp"
#include "tests/support/scramble_rule.hpp"
#include "tests/support/scratch_files.hpp"

namespace halocell::test {
namespace {

using namespace std::string_literals;

std::string npy_file(const std::string& dictionary, const std::string& data, char version = 1) {
  std::string length{static_cast<char>(dictionary.size())};
  length.resize(version == 1 ? 2 : 4);
  return "\x93NUMPY"s + version + '\0' + length + dictionary + data;
}

std::string dictionary_of(const std::string& type, const std::string& shape, bool by_columns = false) {
  return fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", type, by_columns ? "True" : "False",
                     shape);
}

template <class Element>
std::string bytes_of(Element value, std::endian order = std::endian::little) {
  auto bytes = std::bit_cast<std::array<char, sizeof value>>(value);
  if (order != std::endian::native) std::ranges::reverse(bytes);
  return {bytes.begin(), bytes.end()};
}

template <class Element>
std::string array_of(const CellArray& cells, char kind, std::endian order, bool by_columns) {
  const Index width = cells.box().extent(kX);
  const Index height = cells.box().extent(kY);
  std::string data;
  for (Index i = 0; i < width * height; ++i) {
    const State state = by_columns ? cells.at(i / height, i % height) : cells.at(i % width, i / width);
    data += bytes_of(static_cast<Element>(state), order);
  }
  const char mark = sizeof(Element) == 1 ? '|' : order == std::endian::big ? '>' : '<';
  const std::string type = fmt::format("{}{}{}", mark, kind, sizeof(Element));
  return npy_file(dictionary_of(type, fmt::format("{}, {}", height, width), by_columns), data);
}

class Npy : public ::testing::Test {
 protected:
  std::unique_ptr<io::Pattern> open(std::string_view bytes) const {
    return io::open_pattern(folder.write("in.npy", bytes));
  }

  template <class Element>
  void expect_to_read(char kind) {
    const CellArray cells = CellArray::random(Box::rectangle(0, 0, 37, 5), kind == 'b' ? 2 : 4, dice);
    for (const std::endian order : {std::endian::little, std::endian::big}) {
      for (const bool by_columns : {false, true}) {
        const std::string bytes = array_of<Element>(cells, kind, order, by_columns);
        EXPECT_EQ(read_cells(*open(bytes), rule, cells.box()), cells) << bytes.substr(10, 50);
      }
    }
  }

  void expect_refusal(const std::string& bytes, const std::string& words) const {
    EXPECT_THAT([&] { open(bytes)->live_box(rule); }, is_refused_with("in.npy: " + words));
  }

  ScratchFiles folder;
  ScrambleRule rule;
  Dice dice{1};
};

TEST_F(Npy, ReadsEachTypeInEitherByteOrderByRowsOrByColumns) {
  expect_to_read<bool>('b');
  expect_to_read<std::uint8_t>('u');
  expect_to_read<std::uint16_t>('u');
  expect_to_read<std::uint32_t>('u');
  expect_to_read<std::uint64_t>('u');
  expect_to_read<std::int8_t>('i');
  expect_to_read<std::int16_t>('i');
  expect_to_read<std::int32_t>('i');
  expect_to_read<std::int64_t>('i');
  expect_to_read<float>('f');
  expect_to_read<double>('f');
}

TEST_F(Npy, ReadsAnyPartOfASolidOrALineInEitherOrder) {
  // The long sides leave gaps between rows, and between slices, that are too wide to read through.
  for (const Point& size : {Point{37, 5, 4}, Point{2500, 3, 2}, Point{2, 3, 2500}, Point{3, 900, 3}, Point{70, 1, 1}}) {
    const CellArray cells = CellArray::random(Box::of_size(size), 4, dice);
    const auto [width, height, depth] = size;
    const std::string shape = depth > 1 ? fmt::format("{}, {}, {}", depth, height, width) : fmt::format("{},", width);
    for (const bool by_columns : {false, true}) {
      std::string data;
      for (Index i = 0; i < cells.box().cells(); ++i) {
        const Point cell = by_columns ? Point{i / depth / height, i / depth % height, i % depth}
                                      : Point{i % width, i / width % height, i / width / height};
        data += bytes_of(std::uint16_t{cells.at(cell)});
      }
      const auto pattern = open(npy_file(dictionary_of("<u2", shape, by_columns), data));
      EXPECT_EQ(pattern->header().dimensions, depth > 1 ? 3 : 1);
      EXPECT_EQ(pattern->header().grid->size, size);
      const CellArray moved = cells.shifted({-13, 7, 2});
      for (int trial = 0; trial < 8; ++trial) {
        const Box wanted = trial == 0 ? moved.box() : dice.box_within(moved.box());
        EXPECT_EQ(read_cells(*pattern, rule, wanted, moved.box().low), moved.cut(wanted)) << shape << by_columns;
      }
    }
  }
}

TEST_F(Npy, WritesALineAndASolidInTheirOwnShapes) {
  CellArray cells(Box::of_size({3, 1, 2}));
  cells.set({2, 0, 1}, 3);
  for (const auto& [window, dimensions, shape, data] : {std::tuple(cells.box(), 3, "(2, 1, 3)", "\0\0\0\0\0\3"s),
                                                        std::tuple(cells.box().slice(1), 3, "(1, 1, 3)", "\0\0\3"s),
                                                        std::tuple(cells.box().slice(0), 1, "(3,)", "\0\0\0"s)}) {
    io::write_npy(folder / "out.npy", {rules::parse_rule(dimensions == 3 ? "3D4/5" : "W30")}, 0, window,
                  source_of(cells, rule));
    const std::string bytes = read_file(folder / "out.npy");
    EXPECT_THAT(bytes, ::testing::HasSubstr("'shape': "s + shape));
    EXPECT_THAT(npy_items<char>(bytes), ::testing::ElementsAreArray(data));
  }
}

TEST_F(Npy, IsItsOwnGrid) {
  const auto pattern = open(npy_file(dictionary_of("|u1", "2, 3"), {0, 0, 0, 0, 1, 2}));
  EXPECT_EQ(pattern->header().grid->size, (Point{3, 2, 1}));
  EXPECT_TRUE(pattern->header().frame_is_exact);
  EXPECT_EQ(pattern->live_box(rule), Box::rectangle(1, 1, 2, 1));
}

TEST_F(Npy, ReadsTheHeadersOfEachVersionAndOfOtherWriters) {
  const CellArray cells = CellArray::drawn({"1.2"});
  for (const std::string& bytes :
       {npy_file(dictionary_of("|u1", "1, 3"), {1, 0, 2}, 2), npy_file(dictionary_of("|u1", "1, 3"), {1, 0, 2}, 3),
        npy_file(dictionary_of("<u1", "1L, 3L"), {1, 0, 2}),
        npy_file(R"({"shape":(1,3,),"fortran_order":False,"descr":"u1"})", {1, 0, 2})}) {
    EXPECT_EQ(read_cells(*open(bytes), rule, cells.box()), cells) << bytes;
  }
}

TEST_F(Npy, GivesOnlyTheWantedCellsAfterMovingThem) {
  const CellArray cells = CellArray::random(Box::rectangle(0, 0, 4300, 4), 4, dice);
  const Point offset{-13, 7, 0};
  const Box wanted = Box::rectangle(5, 8, 4400, 2);
  for (const bool by_columns : {false, true}) {
    const auto pattern = open(array_of<std::uint16_t>(cells, 'u', std::endian::little, by_columns));
    EXPECT_EQ(read_cells(*pattern, rule, wanted, offset), cells.shifted(offset).cut(wanted));
  }
}

TEST_F(Npy, NamesTheFirstElementThatIsNotAState) {
  expect_refusal(npy_file(dictionary_of("|u1", "2, 3"), {0, 0, 0, 4, 0, 0}), "element [1, 0] is 4, but Scramble has");
  expect_refusal(npy_file(dictionary_of("|u1", "2, 3", true), {0, 0, 0, 4, 0, 0}), "element [1, 1] is 4");
  expect_refusal(npy_file(dictionary_of("|u1", "2, 2, 2", true), {0, 0, 0, 0, 0, 4, 0, 0}), "element [1, 0, 1] is 4");
  expect_refusal(npy_file(dictionary_of("|u1", "3,"), {0, 4, 0}), "element [1] is 4");
  expect_refusal(npy_file(dictionary_of("|i1", "1, 1"), "\xFF"), "element [0, 0] is -1");
  expect_refusal(npy_file(dictionary_of("<u2", "1, 1"), {1, 1}), "element [0, 0] is 257");
  expect_refusal(npy_file(dictionary_of("<f4", "1, 1"), bytes_of(0.5F)), "element [0, 0] is 0.5");
  expect_refusal(npy_file(dictionary_of("<f8", "1, 1"), bytes_of(std::numeric_limits<double>::quiet_NaN())),
                 "element [0, 0] is nan");
}

TEST_F(Npy, RefusesOtherTypesAndShapes) {
  const std::string data(64, '\0');
  for (const std::string type : {"<c8", "<f16", "|O", "<U1", ""}) {
    expect_refusal(npy_file(dictionary_of(type, "1, 1"), data), "elements of type '" + type + "'");
  }
  for (const std::string shape : {"", "0,", "2, 2, 2, 2", "0, 4", "4, -1", "1, 99999999999999999999"}) {
    expect_refusal(npy_file(dictionary_of("|u1", shape), data), "the array's shape is (" + shape + ")");
  }
}

TEST_F(Npy, RefusesADamagedFileBeforeReadingItsCells) {
  expect_refusal("x = 3, y = 1\n3o!\n", "this is not an uncompressed .npy array");
  expect_refusal(npy_file(dictionary_of("|u1", "1, 1"), "\1", 4), "version 4");
  expect_refusal(npy_file("{'descr': '|u1'}", "\1"), "the array's header is damaged");
  expect_refusal("\x93NUMPY\2\0\xFF\xFF\xFF\xFF"s, "the header is too long");
  expect_refusal(npy_file(dictionary_of("<u8", "68719476736, 68719476736"), "\1"), "the file is cut short");
  const std::string whole = npy_file(dictionary_of("<u2", "2, 2"), std::string(8, '\0'));
  for (std::size_t length = 0; length < whole.size(); ++length) {
    EXPECT_THAT([&] { open(whole.substr(0, length)); }, is_refused_with("short")) << length;
  }
}

TEST_F(Npy, WritesTheBytesThatNumpyDoesAndAComment) {
  const CellArray cells = CellArray::drawn({"1111", "1.23", "13.1"});
  io::write_npy(folder / "out.npy", {rules::parse_rule("345/2/4")}, 7, Box::rectangle(1, 1, 3, 2),
                source_of(cells, rule));
  EXPECT_EQ(read_file(folder / "out.npy"),
            "\x93NUMPY\1\0v\0{'descr': '|u1', 'fortran_order': False, 'shape': (2, 3), }"s +
                R"( # halocell {"rule":"345/2/4","generation":7})" + std::string(13, ' ') + "\n\0\2\3\3\0\1"s);
}

TEST_F(Npy, ReadsBackRandomWindows) {
  const CellArray cells = CellArray::random(Box::rectangle(0, 0, 200, 20), 4, dice);
  for (int trial = 0; trial < 20; ++trial) {
    const Box window = dice.box_within(cells.box());
    io::write_npy(folder / "OUT.NPY", {rules::parse_rule("345/2/4")}, 0, window, source_of(cells, rule));
    EXPECT_EQ(read_cells(*io::open_pattern(folder / "OUT.NPY"), rule, window, window.low), cells.cut(window));
  }
}

TEST_F(Npy, LeavesNoFileWhenItsSourceFails) {
  const TileSource failing = [](const Box& /*box*/) -> Tile { throw Failure("a rank died"); };
  EXPECT_THROW(io::write_npy(folder / "out.npy", {rules::parse_rule("Life")}, 0, Box::rectangle(0, 0, 4, 4), failing),
               Failure);
  EXPECT_THAT(folder.names(), ::testing::IsEmpty());
}

}  // namespace
}  // namespace halocell::test
