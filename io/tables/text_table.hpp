// Cells of text, as spreadsheets, pandas and numpy.savetxt write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/box.hpp"

namespace halocell::io {

struct TextTable {
  struct Row {
    Index line = 0;
    /// Trimmed and unquoted, up to the last that is not blank.
    std::vector<std::string> cells;
  };

  /// Of the file, for messages.
  std::string name;
  /// Without comments and blank rows.
  std::vector<Row> rows;
  /// The last comment above them, where numpy.savetxt puts its headings.
  Row comment;
  /// The one of '.' and ',' that is the file's decimal mark, or 0 if it does not show which.
  char decimal_mark = '.';

  /// Nothing unless the cell is a finite number. "1,500" and "1.500" are such only by the file's decimal mark.
  std::optional<double> number(std::string_view cell) const;
  /// "'abc' is not a number".
  std::string why_no_number(std::string_view cell) const;
  /// "wind.csv:7".
  std::string origin(const Row& row) const { return name + ":" + std::to_string(row.line); }
};

/// Whether it is a finite number by either decimal mark.
bool is_numeral(std::string_view cell);

/// Cells are parted by tabs, semicolons, commas, bars or spaces: the first of those that most lines have.
TextTable parse_text_table(std::string_view text, const std::string& name);

}  // namespace halocell::io
