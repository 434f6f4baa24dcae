#include <cctype>

#include "base/text.hpp"
#include "io/rle.hpp"
#include "io/rle_header.hpp"

namespace halocell {
namespace {

struct Span {
  Index x = 0;
  Index y = 0;
  Index length = 0;
  State state = 0;
};

/// The runs of live cells of an RLE file, in reading order.
class SpanReader {
 public:
  SpanReader(const std::filesystem::path& path, const Rule& rule)
      : text_(path), header_(read_rle_header(text_)), rule_(rule), states_(rule.states()) {}

  std::optional<Span> next() {
    while (true) {
      const std::optional<Index> count = read_count();
      const int tag = text_.get();
      if (tag == '!' || tag == TextReader::kEnd) {
        finish(tag, count.has_value());
        return std::nullopt;
      }
      const Index length = count.value_or(1);
      if (tag == '$') {
        x_ = 0;
        y_ += length;
        saw_row_end_ = true;
      } else {
        x_ += length;
        saw_cells_ = true;
      }
      if (x_ > kLongestSide || y_ > kLongestSide) fail("the pattern is past the limit of 2^36 cells a side");
      if (const State state = tag == '$' ? 0 : read_state(tag); state != 0) return Span{x_ - length, y_, length, state};
    }
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const { throw InputError("{}: {}", text_.place(), cause); }

  /// Skips blanks, line ends and comments, and tells whether a line ended among them.
  bool skip_blanks() {
    bool line_ended = false;
    for (int c = text_.peek(); c == '#' || std::isspace(c) != 0; c = text_.peek()) {
      line_ended = line_ended || c == '#' || c == '\n';
      if (text_.get() == '#') text_.get_line(0);
    }
    return line_ended;
  }

  /// A count may be broken across lines, as wrapping text at a fixed width does.
  std::optional<Index> read_count() {
    std::optional<Index> count;
    skip_blanks();
    while (std::isdigit(text_.peek()) != 0) {
      count = count.value_or(0) * 10 + (text_.get() - '0');
      if (*count > kLongestSide) fail("a count is past the limit of 2^36");
      if (std::isdigit(text_.peek()) == 0 && !skip_blanks() && std::isdigit(text_.peek()) != 0) {
        fail("two counts follow each other");
      }
    }
    if (count == 0) fail("a count is 0");
    return count;
  }

  State read_state(int tag) {
    constexpr int kLetters = 24;
    const auto is_letter = [](int c) { return c >= 'A' && c <= 'X'; };
    if (tag == 'b' || tag == 'o') return tag == 'o' ? 1 : 0;
    if (states_ == 2 && (tag == 'B' || tag == 'O')) {
      if (!capitals_at_) capitals_at_ = text_.place();
      saw_capital_o_ = saw_capital_o_ || tag == 'O';
      return tag == 'O' ? 1 : 0;
    }
    int state = 0;
    if (is_letter(tag)) {
      state = tag - 'A' + 1;
    } else if (tag >= 'p' && tag <= 'y') {
      // On their own, these letters mark live cells in older files.
      if (!is_letter(text_.peek())) return 1;
      state = kLetters * (tag - 'p' + 1) + text_.get() - 'A' + 1;
    } else if (tag != '.') {
      fail(fmt::format("{} has no meaning in RLE", in_quotes(std::string(1, static_cast<char>(tag)))));
    }
    if (state >= states_) fail(fmt::format("state {} is beyond {}, which has {} states", state, rule_.name(), states_));
    saw_state_letters_ = true;
    return static_cast<State>(state);
  }

  void finish(int tag, bool has_count) {
    const bool ended = tag == '!';
    if (!ended && has_count) fail("the file ends after a count: it may have been cut short");
    if (!header_.has_size_line && !(saw_cells_ && (ended || saw_row_end_))) fail("there is no RLE pattern here");
    if (!ended && !saw_cells_ && !header_.pattern.frame.empty()) fail("no cells follow the header");
    // B and O are b and o in capitals, unless the file shows that it uses letters for states.
    if (capitals_at_ && (saw_state_letters_ || !saw_capital_o_)) {
      throw InputError("{}: the letters B and O are states 2 and 15, beyond {}, which has 2 states", *capitals_at_,
                       rule_.name());
    }
    text_.finish();
  }

  TextReader text_;
  RleHeader header_;
  const Rule& rule_;
  int states_;
  Index x_ = 0;
  Index y_ = 0;
  bool saw_cells_ = false;
  bool saw_row_end_ = false;
  bool saw_state_letters_ = false;
  bool saw_capital_o_ = false;
  std::optional<std::string> capitals_at_;
};

class RlePattern final : public Pattern {
 public:
  explicit RlePattern(std::filesystem::path path) : path_(std::move(path)) {
    TextReader text(path_);
    header_ = read_rle_header(text).pattern;
  }

  const PatternHeader& header() const override { return header_; }

  Box live_box(const Rule& rule) const override {
    Box live;
    for (SpanReader spans(path_, rule); const auto span = spans.next();) {
      live = live.hull(Box::rectangle(span->x, span->y, span->length, 1));
    }
    return live;
  }

  void read(const Rule& rule, const Point& offset, const Box& wanted, const TileSink& sink) const override {
    std::optional<Tile> tile;
    for (SpanReader spans(path_, rule); const auto span = spans.next();) {
      Box cells = Box::rectangle(span->x, span->y, span->length, 1).shifted(offset);
      if (cells.low[kY] >= wanted.high[kY]) break;
      for (cells = cells.intersection(wanted); !cells.empty(); cells.low[kX] = tile->box().high[kX]) {
        if (!tile || tile->box().intersection(cells).empty()) {
          if (tile) sink(*tile);
          tile.emplace(band_at(wanted, cells.low[kX], cells.low[kY]), rule.planes());
        }
        tile->fill(cells.low[kX], cells.low[kY], tile->box().intersection(cells).extent(kX), span->state);
      }
    }
    if (tile) sink(*tile);
  }

 private:
  std::filesystem::path path_;
  PatternHeader header_;
};

}  // namespace

std::unique_ptr<Pattern> open_rle(const std::filesystem::path& path) { return std::make_unique<RlePattern>(path); }

}  // namespace halocell
