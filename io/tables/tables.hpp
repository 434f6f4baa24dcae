// Tables of numbers that users bring: a rule's constants, and the columns of a schedule.
#pragma once

#include <filesystem>

#include "io/tables/text_table.hpp"

namespace halocell::io {

/// Finite numbers in C order, from a .npy array or from text with a line for each row. A table of one axis may be a
/// row or a column. Text may have headings, and columns of words. Throws InputError if the shape is another.
std::vector<double> read_numbers(const std::filesystem::path& path, const std::vector<Index>& shape);

/// Text with a row of headings.
struct Columns {
  std::vector<std::string> names;
  /// By column, and then by row. A cell that is blank, or is no finite number, is NaN.
  std::vector<std::vector<double>> values;
  /// The same rows as they were written, each with a cell for every column.
  TextTable text;

  /// The column of this name, or else of this name in another case. Throws InputError if there are two.
  std::optional<std::size_t> find(std::string_view name) const;
  bool is_blank(std::size_t column, std::size_t row) const { return text.rows[row].cells[column].empty(); }
  /// "wind.csv:7".
  std::string origin(std::size_t row) const { return text.origin(text.rows[row]); }
  /// Throws InputError for a NaN, with its line, column and text.
  double number(std::size_t column, std::size_t row) const;
};

Columns read_columns(const std::filesystem::path& path);

}  // namespace halocell::io
