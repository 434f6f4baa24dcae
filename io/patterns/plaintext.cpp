// Plaintext patterns, as in .cells files: a line for each row, '.' for a dead cell and 'O' for a live one.
// dbLife's are the same, but that a mark may have a count, and that a line of commands may come before the rows.
#include <cctype>

#include "io/patterns/spans.hpp"
#include "io/patterns/text_format.hpp"
#include "io/patterns/text_reader.hpp"

namespace halocell::io {
namespace {

class PlaintextReader final : public SpanReader {
 public:
  PlaintextReader(const std::filesystem::path& path, bool is_dblife, bool blanks_are_cells)
      : text_(path), is_dblife_(is_dblife), blanks_are_cells_(blanks_are_cells) {}

  std::optional<Span> next() override {
    for (int c = text_.get(); c != TextReader::kEnd; c = text_.get()) {
      if (c == '\n') {
        x_ = 0;
        ++y_;
      } else if (c == '!' || (c == '#' && drawn_.empty())) {
        skip_comment();
      } else if (std::isspace(c) != 0) {
        x_ += blanks_are_cells_ ? 1 : 0;
      } else if (const std::optional<Span> live = read_run(c)) {
        return live;
      }
    }
    if (drawn_.empty()) text_.fail(kNoPattern);
    return std::nullopt;
  }

  /// The box of all marks so far, dead or alive.
  const Box& drawn() const { return drawn_; }
  bool saw_dot() const { return saw_dot_; }

 private:
  /// A line that is only a comment is not a row.
  void skip_comment() {
    text_.get_line(0);
    if (drawn_.high[kY] > y_) return;
    text_.get();
    x_ = 0;
  }

  /// Takes any count that starts with `mark`, which is then the character after it.
  Index read_count(int& mark) {
    if (!is_dblife_ || std::isdigit(mark) == 0) return 1;
    Index count = 0;
    for (; std::isdigit(mark) != 0; mark = text_.get()) {
      count = count * 10 + (mark - '0');
      if (count > kLongestSide) text_.fail("a count is past the limit of 2^36");
      if (text_.at_line_end() || std::isblank(text_.peek()) != 0) text_.fail("no '.' or 'O' follows a count");
    }
    return count;
  }

  /// They only move the whole pattern. As in Golly, their line is an empty row.
  void skip_commands(int first) {
    const std::string line = static_cast<char>(first) + text_.get_line();
    if (!is_dblife_commands(line)) text_.fail_at(first, "a dbLife pattern, whose cells are '.' and 'O'");
    if (!drawn_.empty()) text_.fail("dbLife's commands are read only before the first row");
  }

  std::optional<Span> read_run(int mark) {
    const Index length = read_count(mark);
    if (is_dblife_ && std::string_view("hjkl@").find(static_cast<char>(mark)) != std::string_view::npos) {
      skip_commands(mark);
      return std::nullopt;
    }
    if (mark != '.' && kLiveMarks.find(static_cast<char>(mark)) == std::string_view::npos) {
      text_.fail_at(mark, "a plaintext pattern, whose cells are '.' and 'O'");
    }
    if (length == 0) text_.fail("a count is 0");
    const Span run{x_, y_, length, 1};
    x_ += length;
    if (x_ > kLongestSide) text_.fail(kPatternTooLarge);
    drawn_ = drawn_.hull(run.box());
    saw_dot_ = saw_dot_ || mark == '.';
    return mark != '.' ? std::optional(run) : std::nullopt;
  }

  TextReader text_;
  bool is_dblife_;
  bool blanks_are_cells_;
  Index x_ = 0;
  Index y_ = 0;
  Box drawn_;
  bool saw_dot_ = false;
};

std::unique_ptr<Pattern> open_drawing(const std::filesystem::path& path, bool is_dblife) {
  // Among dots, blanks are indentation or spacing. Only a drawing without dots uses them for dead cells.
  PlaintextReader survey(path, is_dblife, false);
  box_of_spans(survey);
  const bool blanks_are_cells = !survey.saw_dot();
  return pattern_of_spans(
      {.frame = blanks_are_cells ? Box{} : survey.drawn()}, SpanOrder::kReading,
      [=](const Rule& /*rule*/) { return std::make_unique<PlaintextReader>(path, is_dblife, blanks_are_cells); });
}

}  // namespace

std::unique_ptr<Pattern> open_plaintext(const std::filesystem::path& path) { return open_drawing(path, false); }

std::unique_ptr<Pattern> open_dblife(const std::filesystem::path& path) { return open_drawing(path, true); }

bool is_dblife_commands(std::string_view line) {
  const std::size_t end = line.find_first_not_of("0123456789hjkl \t");
  return end != std::string_view::npos && line.substr(end).starts_with("@!");
}

}  // namespace halocell::io
