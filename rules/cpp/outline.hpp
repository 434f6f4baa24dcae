// The brackets, types and variables of C++ tokens, as far as they show without a compiler.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "rules/cpp/tokens.hpp"

namespace halocell::rules {

/// Its places are those of tokens.
struct CppVariable {
  enum class Home {
    kFunction,
    /// Directly within a switch, where a jump may pass no initialiser.
    kSwitch,
    /// A member that its struct's constructors could leave out.
    kConstructed,
    kOtherMember,
    kNamespace
  };

  Home home = Home::kFunction;
  /// The brace that it stands within, if any, and the start of its declaration.
  std::size_t scope = 0;
  std::size_t statement = 0;
  std::size_t name = 0;
  /// The token after the name and any bounds, and the comma or semicolon after any initialiser.
  std::size_t initialiser = 0;
  std::size_t end = 0;
  /// The word static or thread_local.
  std::optional<std::size_t> storage;
  bool is_const = false;
  bool is_constexpr = false;
  /// Its type has a constructor.
  bool constructs_itself = false;
};

/// The names that `tokens` give to types, and those that every rule has.
std::set<std::string_view> type_names(std::span<const CppToken> tokens);

class CppOutline {
 public:
  /// The tokens have no directive, and start in `home`. The arguments must outlive this.
  CppOutline(std::span<const CppToken> tokens, const std::set<std::string_view>& types, CppVariable::Home home);

  /// Empty beyond either end.
  std::string_view word(std::size_t at) const { return at < tokens_.size() ? tokens_[at].text : ""; }
  /// A name that is no keyword.
  bool is_name(std::size_t at) const;
  bool is_type(std::size_t at) const { return types_.contains(word(at)); }
  /// The bracket that closes or opens this one.
  std::optional<std::size_t> partner(std::size_t at) const {
    return at < partners_.size() ? partners_[at] : std::nullopt;
  }
  /// Of these tokens, on one line.
  std::string spelling(std::size_t first, std::size_t end) const;
  const std::vector<CppVariable>& variables() const { return variables_; }

 private:
  struct Scope {
    CppVariable::Home home;
    /// Variables may follow its closing brace.
    bool defines_type = false;
    std::size_t brace = 0;
  };

  void match_brackets();
  Scope scope_of(std::size_t statement, std::size_t brace);
  void read_statement(std::size_t at, const Scope& scope);
  void read_declarators(std::size_t at, CppVariable variable, bool surely_a_type);
  std::optional<std::size_t> after_template_arguments(std::size_t at) const;
  std::size_t end_of_initialiser(std::size_t at) const;

  std::span<const CppToken> tokens_;
  const std::set<std::string_view>& types_;
  std::vector<std::optional<std::size_t>> partners_;
  std::set<std::string_view> constructed_;
  std::vector<CppVariable> variables_;
};

}  // namespace halocell::rules
