// Plaintext patterns, as in .cells files: a line for each row, '.' for a dead cell and 'O' for a live one.
#include <cctype>

#include "io/patterns/spans.hpp"
#include "io/patterns/text_format.hpp"
#include "io/patterns/text_reader.hpp"

namespace halocell::io {
namespace {

class PlaintextReader final : public SpanReader {
 public:
  PlaintextReader(const std::filesystem::path& path, bool blanks_are_cells)
      : text_(path), blanks_are_cells_(blanks_are_cells) {}

  std::optional<Span> next() override {
    for (int c = text_.get(); c != TextReader::kEnd; c = text_.get()) {
      if (c == '\n') {
        x_ = 0;
        ++y_;
      } else if (c == '!' || (c == '#' && drawn_.empty())) {
        skip_comment();
      } else if (std::isspace(c) != 0) {
        x_ += blanks_are_cells_ ? 1 : 0;
      } else if (draw(c)) {
        return Span{x_ - 1, y_, 1, 1};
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

  /// Tells whether the cell is alive.
  bool draw(int mark) {
    if (mark != '.' && kLiveMarks.find(static_cast<char>(mark)) == std::string_view::npos) {
      text_.fail_at(mark, "a plaintext pattern, whose cells are '.' and 'O'");
    }
    drawn_ = drawn_.hull(Box::rectangle(x_++, y_, 1, 1));
    saw_dot_ = saw_dot_ || mark == '.';
    return mark != '.';
  }

  TextReader text_;
  bool blanks_are_cells_;
  Index x_ = 0;
  Index y_ = 0;
  Box drawn_;
  bool saw_dot_ = false;
};

}  // namespace

std::unique_ptr<Pattern> open_plaintext(const std::filesystem::path& path) {
  // Among dots, blanks are indentation or spacing. Only a drawing without dots uses them for dead cells.
  PlaintextReader survey(path, false);
  box_of_spans(survey);
  const bool blanks_are_cells = !survey.saw_dot();
  return pattern_of_spans(
      {.frame = blanks_are_cells ? Box{} : survey.drawn()}, SpanOrder::kReading,
      [=](const Rule& /*rule*/) { return std::make_unique<PlaintextReader>(path, blanks_are_cells); });
}

}  // namespace halocell::io
