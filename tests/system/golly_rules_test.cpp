// Tables and trees against bgolly's RuleLoader: on the reference device, and by a walk of their diagrams.
#include <nlohmann/json.hpp>

#include <set>

#include "compiler/diagram/diagram_check.hpp"
#include "rules/catalogue.hpp"
#include "rules/golly/rule_file.hpp"
#include "tests/support/cell_array.hpp"
#include "tests/support/naive_grid.hpp"
#include "tests/support/random_table.hpp"
#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

namespace fs = std::filesystem;

const fs::path kGollyRules = "/usr/share/golly/Rules";
constexpr Index kWidth = 70;
constexpr Index kHeight = 48;
constexpr int kSteps = 3;

/// Tables mostly speak of their first few states, so the rows go from those to all.
NaiveGrid soup_of(int states) {
  Dice dice(states);
  NaiveGrid grid{kWidth, kHeight};
  for (Index i = 0; i < std::ssize(grid.cells); ++i) {
    const bool any = dice.between(0, kHeight - 1) <= i / kWidth;
    grid.cells[i] = static_cast<State>(dice.between(0, any ? states - 1 : std::min(states - 1, 2)));
  }
  return grid;
}

std::string symbol_of(int state) {
  if (state == 0) return ".";
  return (state > 24 ? std::string{static_cast<char>('o' + (state - 1) / 24)} : "") +
         static_cast<char>('A' + (state - 1) % 24);
}

/// A symbol for each cell of the live cells' box, as bgolly keeps no more. Rows lose their last zeros.
std::string spelled_out(const NaiveGrid& grid, bool cropped) {
  Box live;
  for (Index i = 0; i < std::ssize(grid.cells); ++i) {
    if (grid.cells[i] != 0 || !cropped) live = live.hull(Box::rectangle(i % kWidth, i / kWidth, 1, 1));
  }
  std::string text;
  for (Index y = live.low[kY]; y < live.high[kY]; ++y) {
    for (Index x = live.low[kX]; x < live.high[kX]; ++x) text += symbol_of(grid.at(x, y));
    text.erase(text.find_last_not_of('.') + 1);
    if (y + 1 < live.high[kY]) text += "$\n";
  }
  return text;
}

std::string without_counts(const std::string& rle) {
  std::string text;
  std::string symbol;
  int count = 0;
  for (const char c : rle.substr(rle.find('\n', rle.find("rule")))) {
    if (c >= '0' && c <= '9') count = 10 * count + c - '0';
    if (c >= 'p') symbol = c;
    if ((c >= '0' && c <= '9') || c >= 'p' || c == '\n' || c == '!') continue;
    symbol += c == 'b' ? "." : c == 'o' ? "A" : c == '$' ? "$\n" : std::string{c};
    for (count = std::max(count, 1); count > 0; --count) text += symbol;
    symbol.clear();
  }
  return text;
}

NaiveGrid walked(const DecisionDiagram& diagram, NaiveGrid grid) {
  for (int step = 0; step < kSteps; ++step) {
    const NaiveGrid before = grid;
    for (Index i = 0; i < std::ssize(grid.cells); ++i) {
      Surroundings around;
      for (const Offset& cell : diagram.cells) {
        around[cell] = before.at((i + kWidth + cell.x) % kWidth, (i / kWidth + kHeight + cell.y) % kHeight);
      }
      grid.cells[i] = look_up(diagram, around.view());
    }
  }
  return grid;
}

class GollyRules : public ProgramTest {
 protected:
  void SetUp() override {
    if (shell("command -v bgolly").exit_code != 0) SKIP_FOR_WANT_OF("bgolly");
  }

  void expect_as_golly(const fs::path& file) const {
    SCOPED_TRACE(file);
    const auto rule = std::dynamic_pointer_cast<const rules::FileRule>(rules::find_rule(file.string(), {}));
    const NaiveGrid soup = soup_of(rule->states());
    write("soup.rle", fmt::format("x = {0}, y = {1}, rule = {2}:T{0},{1}\n{3}!\n", kWidth, kHeight, rule->name(),
                                  spelled_out(soup, false)));
    const std::string folder = file.parent_path();
    const Outcome golly =
        shell(fmt::format("bgolly -a RuleLoader -s {}/ -q -q -i 1 -m {} -o golly.rle soup.rle", folder, kSteps));
    ASSERT_EQ(golly.exit_code, 0) << golly;
    halocell(fmt::format("run --backend reference --json --input soup.rle --rule-dir {} --steps {} --output ours.npy",
                         folder, kSteps))
        .json();
    const NaiveGrid ours = NaiveGrid::from_npy(read("ours.npy"));
    EXPECT_EQ(spelled_out(ours, true), without_counts(read("golly.rle")));
    EXPECT_TRUE(walked(flattened(rule->diagram()), soup) == ours);
  }
};

TEST_F(GollyRules, EveryFileOfItsRulesFolderRunsAsItDoesThere) {
  int files = 0;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator{kGollyRules}, {})) {
    if (file.extension() != ".rule") continue;
    expect_as_golly(file);
    ++files;
  }
  EXPECT_GT(files, 40);
}

TEST_F(GollyRules, VonNeumannsRulesRunAsTheyDoThere) {
  for (const char* name : {"JvN29", "Nobili32", "Hutton32"}) {
    write("soup.rle", fmt::format("x = {0}, y = {1}, rule = {2}:T{0},{1}\n{3}!\n", kWidth, kHeight, name,
                                  spelled_out(soup_of(rules::parse_rule(name)->states()), false)));
    const Outcome golly = shell(fmt::format("bgolly -a JvN -q -q -i 1 -m {} -o golly.rle soup.rle", kSteps));
    ASSERT_EQ(golly.exit_code, 0) << golly;
    halocell(fmt::format("run --backend reference --json --input soup.rle --steps {} --output ours.npy", kSteps))
        .json();
    EXPECT_EQ(spelled_out(NaiveGrid::from_npy(read("ours.npy")), true), without_counts(read("golly.rle"))) << name;
  }
}

TEST_F(GollyRules, RandomTablesOfEverySymmetryRunAsTheyDoThere) {
  for (std::uint64_t seed = 0; seed < RandomTable::kKinds; ++seed) {
    const RandomTable table(seed);
    SCOPED_TRACE(table.text());
    write("Random.rule", table.text());
    expect_as_golly(path("Random.rule"));
  }
}

}  // namespace
}  // namespace halocell::test
