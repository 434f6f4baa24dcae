// Life 1.05, which draws blocks of cells at given places, and Life 1.06, which lists the coordinates of live cells.
#include <cctype>

#include "base/text.hpp"
#include "io/patterns/spans.hpp"
#include "io/patterns/text_format.hpp"
#include "io/patterns/text_reader.hpp"

namespace halocell::io {
namespace {

/// "#P -3 12", or "#P" alone for the origin.
Point parse_corner(const std::string& text) {
  const std::vector<std::string> words = words_of(text);
  if (words.empty()) return {};
  if (words.size() != 2) throw InputError("#P {} must give a column and a row", in_quotes(text));
  return {whole_number(words[0], "column", -kFarthest, kFarthest), whole_number(words[1], "row", -kFarthest, kFarthest),
          0};
}

class LifeReader final : public SpanReader {
 public:
  explicit LifeReader(const std::filesystem::path& path) : text_(path) {}

  std::optional<Span> next() override {
    while (true) {
      if (in_row_) {
        if (const std::optional<Span> cell = next_in_row()) return cell;
      }
      const int c = text_.skip_to_ink();
      if (c == TextReader::kEnd) return std::nullopt;
      if (std::isdigit(c) != 0 || c == '-' || c == '+') return listed_cell();
      if (c == '#') read_key(text_.get_sourced_line());
      in_row_ = c != '#';
    }
  }

  const std::optional<Sourced>& rule() const { return rule_; }

 private:
  void read_key(const Sourced& line) {
    if (const auto corner = value_of_key(line.text, "P")) {
      row_start_ = Sourced{*corner, line.origin}.parse(parse_corner);
    } else if (const auto rule = value_of_key(line.text, "R"); rule && !rule->empty()) {
      rule_ = {*rule, line.origin};
    } else if (value_of_key(line.text, "N") == "") {
      rule_ = {"B3/S23", line.origin};
    }
  }

  std::optional<Span> next_in_row() {
    for (text_.skip_blanks(); !text_.at_line_end(); text_.skip_blanks()) {
      const int mark = text_.get();
      ++column_;
      if (mark == '.') continue;
      if (kLiveMarks.find(static_cast<char>(mark)) == std::string_view::npos) {
        text_.fail_at(mark, "Life 1.05 or 1.06, which have rows of '.' and '*', or pairs of numbers");
      }
      return live_cell(row_start_[kX] + column_ - 1, row_start_[kY]);
    }
    in_row_ = false;
    column_ = 0;
    ++row_start_[kY];
    return std::nullopt;
  }

  Span listed_cell() {
    const Index x = text_.get_number("column", -kFarthest, kFarthest);
    const Index y = text_.get_number("row", -kFarthest, kFarthest);
    text_.end_line("a cell's column and row");
    return live_cell(x, y);
  }

  Span live_cell(Index x, Index y) {
    const Span cell{x, y, 1, 1};
    live_ = live_.hull(cell.box());
    if (std::max(live_.extent(kX), live_.extent(kY)) > kLongestSide) text_.fail(kPatternTooLarge);
    return cell;
  }

  TextReader text_;
  std::optional<Sourced> rule_;
  Point row_start_{};
  Index column_ = 0;
  bool in_row_ = false;
  Box live_;
};

}  // namespace

std::unique_ptr<Pattern> open_life(const std::filesystem::path& path) {
  // The rule may come anywhere.
  LifeReader survey(path);
  box_of_spans(survey);
  return pattern_of_spans({.rule = survey.rule(), .position = Point{}}, SpanOrder::kAny,
                          [path](const Rule& /*rule*/) { return std::make_unique<LifeReader>(path); });
}

}  // namespace halocell::io
