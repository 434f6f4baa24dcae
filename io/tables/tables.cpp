#include "io/tables/tables.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "base/file_kind.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "io/arrays/npy.hpp"
#include "io/rasters/formats.hpp"

namespace halocell::io {
namespace {

constexpr std::size_t kMaxTableBytes = 32'000'000;

TextTable read_text_table(const std::filesystem::path& path) {
  TextTable table = parse_text_table(read_text(path, "table", kMaxTableBytes), path.string());
  if (table.rows.empty()) throw InputError("{} has no rows", path.string());
  return table;
}

bool has_number(const TextTable::Row& row) { return std::ranges::any_of(row.cells, is_numeral); }

std::vector<Index> without_ones(std::vector<Index> shape) {
  std::erase(shape, 1);
  return shape;
}

Index count_of(const std::vector<Index>& shape) {
  return std::reduce(shape.begin(), shape.end(), Index{1}, std::multiplies());
}

std::vector<double> numbers_of_array(const std::filesystem::path& path, const std::vector<Index>& shape) {
  const std::unique_ptr<Raster> array = open_npy_raster(path, "", kAxes);
  const RasterShape& held = array->shape();
  const std::vector<Index> sides = without_ones({held.frames, held.size[kZ], held.size[kY], held.size[kX]});
  if (sides != without_ones(shape)) {
    throw InputError("{}: the array's shape is ({}), and must be ({})", path.string(),
                     fmt::join(sides.empty() ? std::vector<Index>{1} : sides, ", "), fmt::join(shape, ", "));
  }
  std::vector<double> numbers(count_of(shape));
  const Box box = Box::of_size(held.size);
  for (Index frame = 0; frame < held.frames; ++frame)
    array->read(box, frame, std::span(numbers).subspan(frame * box.cells(), box.cells()));
  const auto bad = std::ranges::find_if(numbers, [](double number) { return !std::isfinite(number); });
  if (bad == numbers.end()) return numbers;
  throw InputError("{}: its number {} is {}, and all must be finite", path.string(), bad - numbers.begin(), *bad);
}

/// The rows above the numbers, and the columns that have none. pandas numbers both, and leaves their corner blank.
void drop_headings(TextTable& table) {
  std::vector<TextTable::Row>& rows = table.rows;
  auto first = std::ranges::find_if(rows, has_number);
  if (first == rows.end()) throw InputError("{} has no numbers", table.name);
  // Below the headings, a row with a name and nothing in its cells is one of the table's.
  const auto is_wide = [](const TextTable::Row& row) { return row.cells.size() > 1; };
  const auto is_gap = [](const std::string& cell) {
    return std::ranges::count(std::array{"", "-", "--", "?", "na", "n/a", "nan"}, lower_case(cell)) > 0;
  };
  const auto headings = std::find_if(rows.begin(), first, is_wide);
  for (auto row = headings; row != first; ++row) {
    if (row != headings && std::all_of(row->cells.begin() + 1, row->cells.end(), is_gap))
      throw InputError("{}: this row has no numbers, and each cell of a table needs one", table.origin(*row));
  }
  const auto has_corner = [](const TextTable::Row& row) { return row.cells.front().empty(); };
  if (has_corner(*first) && std::none_of(first + 1, rows.end(), has_corner) && first + 1 != rows.end()) ++first;
  const bool has_index = first != rows.begin() && has_corner(first[-1]);
  rows.erase(rows.begin(), first);
  std::vector<bool> is_kept;
  for (const TextTable::Row& row : rows) {
    is_kept.resize(std::max(is_kept.size(), row.cells.size()));
    for (std::size_t i = has_index ? 1 : 0; i < row.cells.size(); ++i)
      is_kept[i] = is_kept[i] || is_numeral(row.cells[i]);
  }
  for (TextTable::Row& row : rows) {
    std::vector<std::string> cells;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      if (is_kept[i]) cells.push_back(std::move(row.cells[i]));
    }
    row.cells = std::move(cells);
  }
}

std::vector<double> numbers_of_text(const std::filesystem::path& path, const std::vector<Index>& shape) {
  TextTable table = read_text_table(path);
  drop_headings(table);
  const Index width = std::ssize(table.rows.front().cells);
  std::vector<double> numbers;
  for (const TextTable::Row& row : table.rows) {
    for (const std::string& cell : row.cells) {
      const std::optional<double> number = table.number(cell);
      if (!number) throw InputError("{}: {}", table.origin(row), table.why_no_number(cell));
      numbers.push_back(*number);
    }
    if (std::ssize(row.cells) != width) {
      throw InputError("{}: this row has {}, and the first has {}", table.origin(row),
                       counted(std::ssize(row.cells), "number"), width);
    }
  }
  const std::vector<Index> sides = without_ones(shape);
  const Index count = count_of(shape);
  const bool is_list = sides.size() < 2;
  if (std::ssize(numbers) == count && (is_list ? width == 1 || width == count : width == sides.back())) return numbers;
  throw InputError("{} has {} of {} from line {} on, and must have {}", table.name,
                   counted(std::ssize(table.rows), "row"), counted(width, "number"), table.rows.front().line,
                   is_list ? fmt::format("one row or column of {}", count)
                           : fmt::format("{} rows of {}", count / sides.back(), sides.back()));
}

/// Takes them and any title off the table. They are the first row of words that is as wide as a usual row.
TextTable::Row take_headings(TextTable& table) {
  std::vector<std::size_t> widths(table.rows.size());
  std::ranges::transform(table.rows, widths.begin(), [](const TextTable::Row& row) { return row.cells.size(); });
  std::ranges::sort(widths);
  const std::size_t usual = widths[widths.size() / 2];
  auto found = std::ranges::find_if(table.rows, [&](const TextTable::Row& row) {
    return row.cells.size() >= usual && (!has_number(row) || is_numeral(row.cells.front()));
  });
  if (found == table.rows.end() || has_number(*found)) {
    if (table.comment.cells.size() >= usual) return table.comment;
    found = table.rows.begin();
  }
  TextTable::Row headings = std::move(*found);
  if (std::ranges::all_of(headings.cells, is_numeral))
    throw InputError("{}: the first row must name the columns", table.origin(headings));
  table.rows.erase(table.rows.begin(), found + 1);
  return headings;
}

}  // namespace

std::vector<double> read_numbers(const std::filesystem::path& path, const std::vector<Index>& shape) {
  return first_bytes(path).starts_with(kNpyMagic) ? numbers_of_array(path, shape) : numbers_of_text(path, shape);
}

std::optional<std::size_t> Columns::find(std::string_view name) const {
  const bool is_exact = std::ranges::count(names, name) > 0;
  std::optional<std::size_t> found;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (is_exact ? names[column] != name : lower_case(names[column]) != lower_case(name)) continue;
    if (found) throw InputError("{} has two columns named {}", text.name, in_quotes(name));
    found = column;
  }
  return found;
}

double Columns::number(std::size_t column, std::size_t row) const {
  if (!std::isnan(values[column][row])) return values[column][row];
  throw InputError("{}: in the column {}, {}", origin(row), in_quotes(names[column]),
                   text.why_no_number(text.rows[row].cells[column]));
}

Columns read_columns(const std::filesystem::path& path) {
  TextTable table = read_text_table(path);
  Columns columns{.names = take_headings(table).cells};
  const std::size_t width = columns.names.size();
  if (table.rows.empty()) throw InputError("{} has no rows below its headings", table.name);
  if (width * table.rows.size() > kMaxTableBytes / 2)
    throw InputError("{} is past the limit of {} cells for a table", table.name, kMaxTableBytes / 2);
  columns.values.resize(width);
  for (TextTable::Row& row : table.rows) {
    if (row.cells.size() > width) {
      throw InputError("{}: this row has {} cells, under {}", table.origin(row), row.cells.size(),
                       counted(static_cast<Index>(width), "heading"));
    }
    row.cells.resize(width);
    for (std::size_t i = 0; i < width; ++i) columns.values[i].push_back(table.number(row.cells[i]).value_or(NAN));
  }
  columns.text = std::move(table);
  return columns;
}

}  // namespace halocell::io
