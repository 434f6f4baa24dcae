#pragma once

#include <set>
#include <span>

#include "rules/cpp/program_reader.hpp"
#include "rules/cpp/tokens.hpp"

namespace halocell::rules {

/// Columns that a table of results may have, whatever the rule.
inline constexpr std::string_view kFixedColumns = " generation population replica seed samples burn_in ";

/// A place in a rule's text, and readers for the arguments of the declaration there. Each refuses with the line.
class DeclarationCursor {
 protected:
  using Tokens = std::span<const CppToken>;

  DeclarationCursor(std::string_view text, std::string file);

  /// With a space only between two names.
  static std::string spelling(Tokens tokens);

  [[noreturn]] void refuse(std::string_view cause) const;
  /// `form` shows how the declaration is written, and `counts` are how many it may have.
  std::vector<Tokens> arguments(std::string_view form, const std::set<std::size_t>& counts);
  double number(Tokens tokens) const;
  int whole(Tokens tokens, std::string_view what, int low, int high) const;
  FieldType type(Tokens tokens) const;
  /// Those of one `group` must differ, whatever their case.
  std::string name(Tokens tokens, std::string_view group, std::string_view taken = "");
  void check_count(std::size_t count, std::size_t most, std::string_view what) const;

  std::string file_;
  FieldProgram program_;
  std::vector<CppToken> tokens_;
  std::size_t next_ = 0;
  int line_ = 0;
  std::set<std::string> declared_;
};

}  // namespace halocell::rules
