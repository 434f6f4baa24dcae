// Random cells, written in each format by plain loops and then saved as people do, must read back the same.
#include "tests/io/pattern_files.hpp"

namespace halocell::test {
namespace {

using Lines = std::vector<std::string>;

Lines rows_of(const CellArray& cells, char live) {
  Lines rows(cells.box().extent(kY));
  for_each_cell(cells.box(), [&](Index x, Index y) { rows[y] += cells.at(x, y) != 0 ? live : '.'; });
  return rows;
}

/// Wrapped at a fixed width, which cuts counts and states in two.
void add_runs(Lines& lines, const CellArray& cells, char first_prefix, const std::string& line_start, Dice& dice) {
  std::string text;
  for (Index y = 0; y < cells.box().extent(kY); ++y, text += '$') {
    for (Index x = 0, end = 0; x < cells.box().extent(kX); x = end) {
      const int state = cells.at(x, y);
      while (end < cells.box().extent(kX) && cells.at(end, y) == state) ++end;
      if (end - x > 1) text += std::to_string(end - x);
      if (state > 24) text += static_cast<char>(first_prefix + (state - 25) / 24);
      text += state == 0 ? '.' : static_cast<char>('A' + (state - 1) % 24);
    }
  }
  const std::size_t width = dice.between(5, 70);
  for (std::size_t at = 0; at < text.size(); at += width) lines.push_back(line_start + text.substr(at, width));
}

Lines as_rle(const CellArray& cells, Dice& dice) {
  Lines lines{"#C comment", "x = 0, y = 0"};
  add_runs(lines, cells, 'p', "", dice);
  if (dice.coin()) lines.back() += '!';
  return lines;
}

Lines as_mcell(const CellArray& cells, Dice& dice) {
  Lines lines{"#MCell 4.20"};
  add_runs(lines, cells, 'a', "#L ", dice);
  return lines;
}

Lines as_plaintext(const CellArray& cells, Dice& dice) {
  Lines lines{"!Name: random"};
  for (const std::string& row : rows_of(cells, 'O')) {
    lines.push_back(dice.coin() ? row : row.substr(0, row.rfind('O') + 1));
  }
  lines.emplace_back(".");
  return lines;
}

Lines as_dblife(const CellArray& cells, Dice& /*dice*/) {
  Lines lines{"! random", "3k14h@!"};
  for (const std::string& row : rows_of(cells, 'O')) {
    std::string& line = lines.emplace_back();
    for (std::size_t x = 0, end = 0; x < row.size(); x = end) {
      end = std::min(row.find_first_not_of(row[x], x), row.size());
      line += (end - x > 1 ? std::to_string(end - x) : "") + row[x];
    }
  }
  lines.emplace_back(".");
  return lines;
}

Lines as_life_105(const CellArray& cells, Dice& dice) {
  Lines lines{"#Life 1.05"};
  for (const Box& block : {dice.box_within(cells.box()), cells.box(), dice.box_within(cells.box())}) {
    lines.push_back(fmt::format("#P {} {}", block.low[kX] - 20, block.low[kY] - 5));
    for (const std::string& row : rows_of(cells.cut(block).shifted(block.low * -1), '*')) lines.push_back(row);
  }
  return lines;
}

Lines as_life_106(const CellArray& cells, Dice& dice) {
  Lines lines{"#Life 1.06"};
  for_each_cell(cells.box(), [&](Index x, Index y) {
    if (cells.at(x, y) == 0) return;
    lines.push_back(fmt::format("{} {}", x - 20, y - 5));
    std::swap(lines.back(), lines[dice.between(1, std::ssize(lines) - 1)]);
  });
  return lines;
}

/// Gives the node's number, which is its place among the lines.
Index add_node(Lines& lines, const CellArray& cells, Index x, Index y, int level, bool bitmaps) {
  const Index side = Index{1} << level;
  if (level == 0) return cells.at(x, y);
  const CellArray square = cells.cut(Box::rectangle(x, y, side, side)).shifted({-x, -y, 0});
  if (square.population() == 0) return 0;
  std::string line;
  if (bitmaps && level == 3) {
    for (const std::string& row : rows_of(square, '*')) line += row.substr(0, row.rfind('*') + 1) + '$';
  } else {
    line = std::to_string(level);
    for (int i = 0; i < 4; ++i) {
      line +=
          fmt::format(" {}", add_node(lines, cells, x + i % 2 * side / 2, y + i / 2 * side / 2, level - 1, bitmaps));
    }
  }
  lines.push_back(line);
  return std::ssize(lines) - 1;
}

template <bool kBitmaps>
Lines as_macrocell(const CellArray& cells, Dice& dice) {
  Lines lines{"[M2] (test)"};
  const Index x = dice.between(-50, 0);
  add_node(lines, cells, x, dice.between(-100, 0), 7, kBitmaps);
  return lines;
}

struct Format {
  std::string name;
  Lines (*write)(const CellArray&, Dice&);
  int states = 2;
  bool blank_lines_are_rows = false;
};

void PrintTo(const Format& format, std::ostream* out) { *out << format.name; }

class TextFormat : public PatternFiles, public ::testing::WithParamInterface<Format> {
 protected:
  TextFormat() : PatternFiles("in") { rule = std::make_shared<RuleOfStates>(GetParam().states); }

  /// Never empty.
  CellArray random_cells() {
    const Index width = dice_.between(1, 75);
    CellArray cells(Box::rectangle(0, 0, width, dice_.between(1, 20)));
    cells.paste(CellArray::random(dice_.box_within(cells.box()), rule->states(), dice_));
    for_each_cell(dice_.box_within(cells.box()), [&](Index x, Index y) { cells.set(x, y, 1); });
    return cells;
  }

  std::string saved(Lines lines) {
    if (dice_.coin()) lines.erase(lines.begin());
    const std::string line_end = std::array{"\n", "\r\n", "\r"}[dice_.bits() % 3];
    std::string text = dice_.coin() ? std::string(kByteOrderMark) : "";
    if (dice_.coin()) text += line_end;
    for (const std::string& line : lines) {
      text += std::array{"", "", "  ", "\t", "\xC2\xA0"}[dice_.bits() % 5];
      text += line;
      text += dice_.coin() ? line_end : " " + line_end;
      if (!GetParam().blank_lines_are_rows && dice_.coin()) text += line_end;
    }
    if (dice_.coin()) text.erase(text.find_last_not_of("\r\n") + 1);
    // Small letters mean other states where there are many.
    if (rule->states() == 2 && GetParam().write != as_rle && dice_.coin()) text = lower_case(text);
    return dice_.coin() ? gzipped(text) : text;
  }

  void expect_to_read_back() {
    const CellArray cells = random_cells();
    const std::string name =
        std::array{"in.rle", "in.cells", "in.LIF", "in.mcl", "in.mc.gz", "in.txt"}[dice_.bits() % 6];
    const auto pattern = io::open_pattern(folder.write(name, saved(GetParam().write(cells, dice_))));
    const Box live = pattern->live_box(*rule);
    ASSERT_EQ(live.size(), cells.live_box().size());
    for (const Box& wanted : {cells.box().grown({2, 2, 0}), dice_.box_within(cells.box())}) {
      EXPECT_EQ(read_cells(*pattern, *rule, wanted, cells.live_box().low - live.low), cells.cut(wanted));
    }
  }

 private:
  Dice dice_{1};
};

TEST_P(TextFormat, ReadsBackRandomCellsHoweverTheyAreSavedAndNamed) {
  for (int trial = 0; trial < 60; ++trial) {
    SCOPED_TRACE(trial);
    expect_to_read_back();
  }
}

INSTANTIATE_TEST_SUITE_P(Each, TextFormat,
                         ::testing::Values(Format{"Rle", as_rle}, Format{"RleOfStates", as_rle, 256},
                                           Format{"Plaintext", as_plaintext, 2, true},
                                           Format{"Dblife", as_dblife, 2, true}, Format{"Life105", as_life_105},
                                           Format{"Life106", as_life_106}, Format{"Mcell", as_mcell},
                                           Format{"McellOfStates", as_mcell, 256},
                                           Format{"Macrocell", as_macrocell<true>},
                                           Format{"MacrocellOfStates", as_macrocell<false>, 256}),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace halocell::test
