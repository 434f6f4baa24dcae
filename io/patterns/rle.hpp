// Golly's extended run-length encoding, and its RLE3 for three dimensions.
#pragma once

#include "io/pattern.hpp"
#include "io/patterns/text_reader.hpp"

namespace halocell::io {

std::unique_ptr<Pattern> open_rle(const std::filesystem::path& path);
/// For a file that has RLE3's first line, as "3D version=1 size=40".
std::unique_ptr<Pattern> open_rle3(const std::filesystem::path& path);

/// The table or tree that follows the pattern, or lies in a macrocell's comments, if the file has one by this name.
RulePointer embedded_rule(const std::filesystem::path& path, const std::string& name);

/// Writes the live cells within `window` as Golly shows them, with all that a run needs to go on from them.
/// A three-dimensional rule gives RLE3.
void write_rle(const std::filesystem::path& path, const Problem& problem, Index generation, const Box& window,
               const TileSource& source);

struct RleHeader {
  PatternHeader pattern;
  /// Whether there was a line "x = ..., y = ...".
  bool has_size_line = false;
};

/// Leaves `text` at the first of the cells.
RleHeader read_rle_header(TextReader& text);
RleHeader read_rle3_header(TextReader& text);

}  // namespace halocell::io
