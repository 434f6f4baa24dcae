// The fixture of the tests of text formats.
#pragma once

#include <zlib.h>

#include "rules/catalogue.hpp"
#include "tests/io/pattern_cells.hpp"
#include "tests/support/rule_of_states.hpp"
#include "tests/support/scratch_files.hpp"

namespace halocell::test {

class PatternFiles : public ::testing::Test {
 protected:
  explicit PatternFiles(std::string name) : name_(std::move(name)) {}

  std::unique_ptr<io::Pattern> open(std::string_view text) const { return io::open_pattern(folder.write(name_, text)); }
  Box live_box_of(std::string_view text) const { return open(text)->live_box(*rule); }

  /// The box of the live cells, moved to (0, 0).
  CellArray cells_in(const std::filesystem::path& path) const {
    const auto pattern = io::open_pattern(path);
    const Box live = pattern->live_box(*rule);
    return read_cells(*pattern, *rule, Box::of_size(live.size()), live.low * -1);
  }
  CellArray cells_of_text(std::string_view text) const { return cells_in(folder.write(name_, text)); }

  std::vector<int> states_in(std::string_view text) const {
    const CellArray cells = cells_of_text(text);
    std::vector<int> states;
    for_each_cell(cells.box(), [&](Index x, Index y) { states.push_back(cells.at(x, y)); });
    return states;
  }

  void expect_sample(std::initializer_list<std::string> texts) const {
    for (const std::string& text : texts) EXPECT_EQ(cells_of_text(text), sample) << text.substr(0, 200);
  }

  void expect_refusal(std::string_view text, const std::string& words) const {
    EXPECT_THAT([&] { live_box_of(text); }, is_refused_with(words)) << text.substr(0, 200);
  }

  std::string gzipped(std::string_view text) const {
    gzFile file = ::gzopen((folder / "packed").c_str(), "wb");
    ::gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
    ::gzclose(file);
    return read_file(folder / "packed");
  }

  ScratchFiles folder;
  RulePointer rule = rules::parse_rule("Life");
  CellArray sample = CellArray::drawn({".o..........", "..o.........", "............", "oooooooooooo"});

 private:
  std::string name_;
};

}  // namespace halocell::test
