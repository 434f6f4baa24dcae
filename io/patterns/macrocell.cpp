#include "io/patterns/macrocell.hpp"

#include <cctype>
#include <limits>

#include "base/text.hpp"
#include "io/patterns/own_comments.hpp"
#include "io/patterns/quadtree.hpp"
#include "io/patterns/spans.hpp"
#include "io/patterns/text_reader.hpp"

namespace halocell::io {
namespace {

/// A node takes 20 bytes, and 8 more while the live box is sought.
constexpr Quadtree::Number kMaxNodes = 1U << 24;

class MacrocellPattern final : public Pattern {
 public:
  explicit MacrocellPattern(const std::filesystem::path& path) {
    TextReader text(path);
    if (text.skip_to_ink() == TextReader::kEnd) text.fail(kNoPattern);
    while (text.skip_to_ink() != TextReader::kEnd) read_line(text);
    check_root(text);
    live_ = tree_.live_box();
    if (std::ranges::max(live_.size()) > kLongestSide) throw InputError("{}: {}", path.string(), kPatternTooLarge);
    header_.position = macrocell_root(tree_.level(tree_.root())).low;
  }

  const PatternHeader& header() const override { return header_; }

  Box live_box(const Rule& rule) const override {
    check_states(rule);
    return live_;
  }

  void read(const Rule& rule, const Point& offset, const Box& wanted, const TileSink& sink) const override {
    check_states(rule);
    for_each_band(wanted.intersection(live_.shifted(offset)), [&](const Box& band) {
      if (const std::optional<Tile> tile = tree_.cut(offset, band, rule.planes())) sink(*tile);
    });
  }

 private:
  void read_line(TextReader& text) {
    const int first = text.peek();
    if (first == '#') return read_key(text.get_sourced_line());
    if (first == '[' && tree_.root() == 0) {
      const std::string line = text.get_line();
      if (!lower_case(line).starts_with("[m2]")) text.fail(fmt::format("{} does not start with [M2]", in_quotes(line)));
      return;
    }
    if (tree_.root() == kMaxNodes) text.fail("the tree is past the limit of 2^24 nodes");
    std::isdigit(first) != 0 ? read_node(text) : read_bitmap(text);
  }

  void read_key(const Sourced& line) {
    if (const auto rule = value_of_key(line.text, "R"); rule && !rule->empty()) header_.rule = {*rule, line.origin};
    if (const auto generation = value_of_key(line.text, "G")) {
      header_.generation = Sourced{*generation, line.origin}.parse(
          [](const std::string& text) { return whole_number(text, "generation", 0, kMaxGenerations); });
    }
    line.parse([&](const std::string& text) { read_own_comment(text, header_); });
    is_timeline_ = is_timeline_ || value_of_key(line.text, "FRAMES");
  }

  /// "$..*$...*$.***$"
  void read_bitmap(TextReader& text) {
    std::uint64_t bits = 0;
    int x = 0;
    int y = 0;
    for (; !text.at_line_end(); text.skip_blanks()) {
      const int mark = text.get();
      if (mark != '.' && mark != '*' && mark != '$') text.fail_at(mark, "a macrocell file");
      if (y == Quadtree::kBitmapSide || (x == Quadtree::kBitmapSide && mark != '$')) text.fail("a leaf is past 8x8");
      if (mark == '*') bits |= std::uint64_t{1} << (y * Quadtree::kBitmapSide + x);
      x = mark == '$' ? 0 : x + 1;
      y += mark == '$' ? 1 : 0;
    }
    tree_.add_bitmap(bits);
  }

  /// The level and the four quarters, as in "5 0 12 7 0".
  void read_node(TextReader& text) {
    const auto level = static_cast<int>(text.get_number("level", 1, kHighestMacrocellLevel));
    Quadtree::Quarters quarters{};
    for (Quadtree::Number& quarter : quarters) quarter = level == 1 ? read_state(text) : read_child(text, level - 1);
    text.end_line("a node's five numbers");
    tree_.add(level, quarters);
  }

  State read_state(TextReader& text) {
    const auto state = static_cast<State>(text.get_number("state", 0, std::numeric_limits<State>::max()));
    if (state > highest_state_) {
      highest_state_ = state;
      highest_state_at_ = text.place();
    }
    return state;
  }

  Quadtree::Number read_child(TextReader& text, int level) const {
    const auto child = static_cast<Quadtree::Number>(text.get_number("node", 0, tree_.root()));
    if (child != 0 && tree_.level(child) != level) {
      text.fail(fmt::format("node {} has level {}, where one of level {} belongs", child, tree_.level(child), level));
    }
    return child;
  }

  /// Any first part of a file is a tree too, so this is the only sign of a lost end. A timeline has a root a frame.
  void check_root(const TextReader& text) const {
    for (Quadtree::Number node = 1; node < tree_.root() && !is_timeline_; ++node) {
      if (tree_.level(node) >= tree_.level(tree_.root())) {
        text.fail("the last node is not the one largest: the file may have been cut short");
      }
    }
  }

  void check_states(const Rule& rule) const {
    if (highest_state_ >= rule.states())
      throw InputError("{}: {}", highest_state_at_, state_beyond(highest_state_, rule));
  }

  PatternHeader header_;
  Quadtree tree_;
  Box live_;
  State highest_state_ = 0;
  std::string highest_state_at_;
  bool is_timeline_ = false;
};

}  // namespace

std::unique_ptr<Pattern> open_macrocell(const std::filesystem::path& path) {
  return std::make_unique<MacrocellPattern>(path);
}

}  // namespace halocell::io
