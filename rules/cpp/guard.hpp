// The parts of guarded_code(): edits to C++ text that leave each line its number, and the two kinds that it makes.
#pragma once

#include <map>
#include <string>

#include "rules/cpp/outline.hpp"

namespace halocell::rules {

/// Tokens are given by their text, which lies within the code.
class CppEdits {
 public:
  void insert_before(std::string_view token, const std::string& text) { edits_[token.data()].text += text; }
  void insert_after(std::string_view token, const std::string& text) {
    edits_[token.data() + token.size()].text += text;
  }
  void remove(std::string_view token) { edits_[token.data()].removed = token.size(); }

  std::string applied_to(std::string_view code) const {
    std::string edited;
    const char* copied = code.data();
    for (const auto& [place, edit] : edits_) {
      edited.append(copied, place).append(edit.text);
      copied = place + edit.removed;
    }
    return edited.append(copied, code.data() + code.size());
  }

 private:
  struct Edit {
    std::string text;
    std::size_t removed = 0;
  };

  std::map<const char*, Edit> edits_;
};

/// What a rule's whole text says about its parts.
struct CppContext {
  std::set<std::string_view> types;
  /// Their arguments are quoted, pasted or made part of a declaration, and so need not be expressions.
  std::set<std::string_view> opaque_macros;
  bool has_goto = false;
  /// Where it has a / or % of its own, which a guard could make ambiguous.
  bool leaves_division = false;
};

/// Locals get a value, and what cells share becomes const. Then indices and divisors get their checks.
void guard_variables(const CppOutline& code, const CppContext& context, CppEdits& edits);
void guard_expressions(const CppOutline& code, const CppContext& context, CppEdits& edits);

}  // namespace halocell::rules
