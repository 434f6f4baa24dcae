// The text of one of Golly's .rule files, cut into the sections that matter here.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace halocell::rules {

/// Trimmed, without its comment, and never empty. Bytes that are not printable ASCII are spelled out.
struct RuleLine {
  std::string text;
  int number = 0;
};

struct RuleSection {
  /// The file, for messages.
  std::string origin;
  std::vector<RuleLine> lines;

  /// Calls `read(text)` for each line, and puts the line's place before any InputError.
  template <class Read>
  void for_each_line(const Read& read) const {
    for (const RuleLine& line : lines) {
      try {
        read(std::string_view(line.text));
      } catch (const InputError& error) {
        throw InputError("{}:{}: {}", origin, line.number, error.what());
      }
    }
  }
};

struct RuleText {
  enum class Form { kNone, kTable, kTree };

  /// What follows @RULE.
  std::string name;
  /// Of @TABLE and @TREE, the one that comes first.
  Form form = Form::kNone;
  RuleSection body;
  RuleSection colours;

  /// A file with the body and the colours alone. Comments, icons and line ends leave no trace in it.
  std::string essence() const;
};

/// Throws InputError past the limit.
void check_rule_file_size(std::uintmax_t bytes, const std::string& origin);

/// Throws InputError for what is not text, or is past the limits. A .table or .tree file has no headings, and is all of
/// the form `bare`.
RuleText part_rule_text(std::string_view text, const std::string& origin, RuleText::Form bare = RuleText::Form::kNone);

/// The parts between runs of `separators`.
std::vector<std::string_view> words_in(std::string_view line, std::string_view separators);

/// A line like "n_states: 4" or "num_states=4".
struct RuleSetting {
  /// In lower case. Empty if the line has no colon or equals sign.
  std::string key;
  std::string value;

  explicit RuleSetting(std::string_view line);
  int integer(int low, int high) const;
};

}  // namespace halocell::rules
