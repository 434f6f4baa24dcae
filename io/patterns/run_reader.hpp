// Run-length encoded cells, as RLE and MCell have them: a count if it is not 1, then a state or '$' for a row's end.
#pragma once

#include "io/patterns/spans.hpp"
#include "io/patterns/text_reader.hpp"

namespace halocell::io {

class RunReader : public SpanReader {
 public:
  std::optional<Span> next() final;

 protected:
  /// States 1 to 24 are A to X. A small letter before those adds a multiple of 24.
  static constexpr int kStateLetters = 24;
  static bool is_state_letter(int c) { return c >= 'A' && c < 'A' + kStateLetters; }

  explicit RunReader(const std::filesystem::path& path) : text_(path) {}

  TextReader& text() { return text_; }
  bool saw_cells() const { return saw_cells_; }
  bool saw_row_end() const { return saw_row_end_; }

  /// The size of the box that the runs so far span, dead ones too, and the count of the live cells.
  const Point& reached() const { return reached_; }
  Index population() const { return population_; }

  /// Whether '/' ends a slice, as in RLE3.
  virtual bool has_slices() const { return false; }
  /// Skips all that is not a run, and tells whether a line ended in it.
  virtual bool skip_between_runs() = 0;
  virtual State read_state(int tag) = 0;
  /// Checks the whole, after a '!' or at the file's end.
  virtual void finish(bool saw_end_mark) = 0;

 private:
  std::optional<Index> read_count();

  TextReader text_;
  Index x_ = 0;
  Index y_ = 0;
  Index z_ = 0;
  Point reached_{};
  Index population_ = 0;
  bool saw_cells_ = false;
  bool saw_row_end_ = false;
};

}  // namespace halocell::io
