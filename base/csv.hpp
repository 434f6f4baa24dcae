// Text as a cell of a CSV file.
#pragma once

#include <string>
#include <string_view>

namespace halocell {

/// Quoted, and with an apostrophe before anything that a spreadsheet would take for a formula.
inline std::string csv_text(std::string_view text) {
  std::string cell = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

}  // namespace halocell
