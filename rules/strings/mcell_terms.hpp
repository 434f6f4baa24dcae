// The terms of MCell's rule strings: letters, then numbers, as in NW-1, RS4;5 or NM.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace halocell::rules {

/// Terms come in any order and either case, and blanks are ignored. Keys are given in capitals. Every failure is an
/// InputError that quotes the rule.
class McellTerms {
 public:
  /// Whether the first term is one of these keys and a number.
  static bool starts_with(std::string_view rule, std::initializer_list<std::string_view> keys);

  /// `example` shows the family's form, for messages.
  McellTerms(std::string_view rule, char separator, std::string_view example);

  /// Each of these takes the key's terms away. This one is for a key without numbers.
  bool take_flag(const std::string& key);
  /// Without a value for it to fall back on, the key must be there.
  int take_number(const std::string& key, int low, int high, std::optional<int> otherwise = {});
  /// The numbers of all its terms, in order. Nothing if there is no such term.
  std::optional<std::vector<int>> take_list(const std::string& key, int low, int high);
  /// Fails if a term is left.
  void finish() const;

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  std::string rule_;
  std::string example_;
  std::map<std::string, std::vector<std::string>> numbers_;
};

}  // namespace halocell::rules
