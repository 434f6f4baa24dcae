#include "io/patterns/run_reader.hpp"

#include <cctype>

namespace halocell::io {

std::optional<Span> RunReader::next() {
  while (true) {
    const std::optional<Index> count = read_count();
    const int tag = text_.get();
    if (tag == TextReader::kEnd && count) text_.fail("the file ends after a count: it may have been cut short");
    if (tag == '!' || tag == TextReader::kEnd) {
      finish(tag == '!');
      text_.finish();
      return std::nullopt;
    }
    const Index length = count.value_or(1);
    if (tag == '/' && has_slices()) {
      x_ = y_ = 0;
      z_ += length;
      if (z_ >= kLongestSide) text_.fail(kPatternTooLarge);
      continue;
    }
    if (tag == '$') {
      x_ = 0;
      y_ += length;
      saw_row_end_ = true;
    } else {
      x_ += length;
      saw_cells_ = true;
    }
    if (x_ > kLongestSide || y_ >= kLongestSide) text_.fail(kPatternTooLarge);
    reached_ = {std::max(reached_[kX], x_), std::max(reached_[kY], tag == '$' ? y_ : y_ + 1), z_ + 1};
    if (const State state = tag == '$' ? 0 : read_state(tag); state != 0) {
      population_ = std::min(population_ + length, kMaxCells);
      return Span{x_ - length, y_, length, state, z_};
    }
  }
}

/// A count may be broken across lines, as wrapping text at a fixed width does.
std::optional<Index> RunReader::read_count() {
  const auto at_digit = [this] { return std::isdigit(text_.peek()) != 0; };
  std::optional<Index> count;
  skip_between_runs();
  while (at_digit()) {
    count = count.value_or(0) * 10 + (text_.get() - '0');
    if (*count > kLongestSide) text_.fail("a count is past the limit of 2^36");
    if (!at_digit() && !skip_between_runs() && at_digit()) text_.fail("two counts follow each other");
  }
  if (count == 0) text_.fail("a count is 0");
  return count;
}

}  // namespace halocell::io
