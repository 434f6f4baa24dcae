#include "io/tables/text_table.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell::io {
namespace {

std::string_view next_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

char separator_of(std::string_view text) {
  constexpr std::string_view kSeparators = "\t;,|";
  std::array<Index, kSeparators.size()> lines_with{};
  Index lines = 0;
  while (!text.empty()) {
    std::string bare;
    bool is_quoted = false;
    for (const char c : trimmed(next_line(text))) {
      if (c == '"') is_quoted = !is_quoted;
      if (c == '#' && !is_quoted) break;
      if (!is_quoted) bare += c;
    }
    lines += bare.empty() ? 0 : 1;
    for (std::size_t i = 0; i < kSeparators.size(); ++i)
      lines_with[i] += bare.find(kSeparators[i]) != std::string::npos ? 1 : 0;
  }
  const auto* found = std::ranges::find_if(lines_with, [&](Index count) { return count > 0 && 2 * count >= lines; });
  return found != lines_with.end() ? kSeparators[found - lines_with.begin()] : ' ';
}

/// Takes rows from the front of a text. A quoted cell may hold separators, line ends and doubled quotes.
class RowCutter {
 public:
  RowCutter(std::string_view text, char separator, const std::string& name)
      : rest_(text), separator_(separator), name_(name) {}

  bool at_end() const { return rest_.empty(); }
  /// The one that ended the last row.
  std::string_view comment() const { return comment_; }

  TextTable::Row next_row() {
    TextTable::Row row{.line = line_};
    do {
      row.cells.push_back(next_cell(row.cells.empty()));
    } while (skip(separator_) || (separator_ == ' ' && skip('\t')));
    comment_ = next_line(rest_);
    ++line_;
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    return row;
  }

 private:
  bool skip(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  /// A spreadsheet's #N/A is a cell, and so is a # that more cells follow.
  bool at_comment(std::string_view cell, bool starts_row) const {
    if (!rest_.starts_with('#')) return false;
    if (cell.empty() && starts_row) {
      return std::ranges::none_of(std::array{"#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NUM!", "#NAME?"},
                                  [&](const char* error) { return rest_.starts_with(error); });
    }
    if (separator_ == ' ') return cell.empty();
    const std::size_t end = rest_.find_first_of(std::string{separator_, '\n', '#'}, 1);
    return cell.ends_with(' ') && (end == std::string_view::npos || rest_[end] == '\n');
  }

  std::string next_cell(bool starts_row) {
    while (skip(' ') || (separator_ != '\t' && skip('\t'))) {
    }
    std::string cell = skip('"') ? quoted_text() : "";
    for (; !rest_.empty(); rest_.remove_prefix(1)) {
      const char c = rest_.front();
      if (c == '\n' || c == separator_ || (separator_ == ' ' && c == '\t') || at_comment(cell, starts_row)) break;
      cell += c;
    }
    return trimmed(cell);
  }

  std::string quoted_text() {
    std::string text;
    while (true) {
      const std::size_t end = rest_.find('"');
      if (end == std::string_view::npos) throw InputError("{}:{}: a quote is never closed", name_, line_);
      text += rest_.substr(0, end);
      rest_.remove_prefix(end + 1);
      if (!skip('"')) break;
      text += '"';
    }
    line_ += std::ranges::count(text, '\n');
    return text;
  }

  std::string_view rest_;
  char separator_;
  const std::string& name_;
  std::string_view comment_;
  Index line_ = 1;
};

/// With either decimal mark.
std::optional<double> plain_number(std::string_view cell) {
  constexpr std::string_view kMinusSign = "\xE2\x88\x92";
  std::string text(cell);
  if (text.starts_with(kMinusSign)) text.replace(0, kMinusSign.size(), "-");
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
  std::ranges::replace(text, ',', '.');
  const std::optional<double> value = parse_number<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

/// Of a plain number: whether its mark could part thousands, as that of 12,500 could and that of 0,500 could not.
bool may_be_grouped(std::string_view cell) {
  const std::size_t first = cell.find_first_of("0123456789");
  const std::size_t mark = cell.find_first_of(".,");
  return mark != std::string_view::npos && first < mark && mark - first <= 3 && cell[first] != '0' &&
         cell.size() == mark + 4 && cell.find_first_of("eE") == std::string_view::npos;
}

char decimal_mark_of(const std::vector<TextTable::Row>& rows, char separator) {
  bool points = false;
  bool commas = false;
  for (const TextTable::Row& row : rows) {
    for (const std::string& cell : row.cells) {
      const std::size_t mark = cell.find_first_of(".,");
      if (mark != std::string::npos && plain_number(cell) && !may_be_grouped(cell))
        (cell[mark] == '.' ? points : commas) = true;
    }
  }
  if (points != commas) return points ? '.' : ',';
  return points || separator == ';' ? '\0' : '.';
}

}  // namespace

bool is_numeral(std::string_view cell) { return plain_number(cell).has_value(); }

std::optional<double> TextTable::number(std::string_view cell) const {
  const std::optional<double> value = plain_number(cell);
  return value && may_be_grouped(cell) && cell[cell.size() - 4] != decimal_mark ? std::nullopt : value;
}

std::string TextTable::why_no_number(std::string_view cell) const {
  if (cell.empty()) return "a number is missing";
  if (!plain_number(cell)) return in_quotes(cell) + " is not a number";
  return in_quotes(cell) + " may have a decimal mark or one for thousands: leave the mark out, or add a fourth decimal";
}

TextTable parse_text_table(std::string_view text, const std::string& name) {
  std::string plain = plain_text(text);
  const bool is_declared = plain.starts_with("sep=") && plain.find('\n') == 5;  // For Excel.
  const char separator = is_declared ? plain[4] : separator_of(plain);
  if (is_declared) plain.erase(0, 5);
  TextTable table{.name = name};
  for (RowCutter cutter(plain, separator, name); !cutter.at_end();) {
    TextTable::Row row = cutter.next_row();
    if (!row.cells.empty()) {
      table.rows.push_back(std::move(row));
    } else if (table.rows.empty() && !cutter.comment().empty()) {
      const std::string words = replaced(cutter.comment().substr(1), "\"", "");
      table.comment = {row.line, RowCutter(words, separator, name).next_row().cells};
    }
  }
  table.decimal_mark = decimal_mark_of(table.rows, separator);
  return table;
}

}  // namespace halocell::io
