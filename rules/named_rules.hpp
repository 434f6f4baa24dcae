// Well-known rules, by name.
#pragma once

#include <string_view>
#include <vector>

namespace halocell::rules {

struct NamedRule {
  std::string_view name;
  /// A rule string, or the text of a rule file.
  std::string_view definition;
  std::string_view summary;
  std::vector<std::string_view> other_names = {};

  bool is_table() const { return definition.starts_with('@'); }
};

const std::vector<NamedRule>& named_rules();

}  // namespace halocell::rules
