#pragma once

#include <map>
#include <span>

#include "rules/cpp/guard.hpp"
#include "rules/cpp/tokens.hpp"

namespace halocell::rules {

/// The names to which a file gives a meaning of its own, as a macro or as what follows a type.
class OwnNames {
 public:
  explicit OwnNames(const std::vector<CppToken>& tokens) : tokens_(&tokens) {}
  bool has(std::string_view word);

 private:
  const std::vector<CppToken>* tokens_;
  std::map<std::string_view, bool> known_;
};

/// Whether a macro has this name, or anything that is declared outside all functions and structs.
bool is_global(std::span<const CppToken> tokens, std::string_view name);

/// With `numbers_sites`, gives each draw its site, which makes it independent of the order in which a compiler
/// evaluates arguments. A rule's own `random_below` or `sum_over` is renamed, so that halocell's does not hide it.
void edit_calls(std::span<const CppToken> tokens, OwnNames& own_names, bool numbers_sites, CppEdits& edits);

}  // namespace halocell::rules
