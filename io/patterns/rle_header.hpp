// The lines of an RLE file that come before its cells.
#pragma once

#include "io/pattern.hpp"
#include "io/patterns/text_reader.hpp"

namespace halocell::io {

struct RleHeader {
  PatternHeader pattern;
  /// Whether there was a line "x = ..., y = ...".
  bool has_size_line = false;
};

/// Leaves `text` at the first of the cells.
RleHeader read_rle_header(TextReader& text);
RleHeader read_rle3_header(TextReader& text);

}  // namespace halocell::io
