// Finds the rule that a user's text stands for: a rule string, a name, or a file.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/ir/rule.hpp"
#include "rules/python/translator.hpp"

namespace halocell::rules {

/// The rule that a string or a well-known name stands for. It reads no file. Throws InputError, as all here do.
RulePointer parse_rule(std::string_view text);

struct RuleOptions {
  /// Where NAME.rule is looked for, in order. Such a file wins over all else that the name could mean.
  std::vector<std::filesystem::path> folders = {};
  /// Of two with one name, the later counts.
  Parameters parameters = {};
  /// False for text from a pattern file, which may name a rule in the folders, nothing outside them, and no program.
  bool takes_paths = true;
  /// From a .py file to C++.
  std::function<std::string(const std::filesystem::path&)> translate = translate_python_rule;
};

RulePointer find_rule(std::string_view text, const RuleOptions& options);

/// The rule that had this name(), source() and parameters(). It reads no file. A C++ rule that comes back
/// like this cannot be run.
RulePointer restore_rule(const std::string& name, std::string_view source, const Parameters& parameters);

/// The same rule with some of its parameters changed. Of two with one name, the later counts.
RulePointer with_parameters(const RulePointer& rule, const Parameters& changed);

Parameters default_parameters(const Rule& rule);

/// Whether the text ends as the name of a rule's file does.
bool is_rule_path(std::string_view text);
bool is_python_path(std::string_view text);

/// The file that find_rule() read the rule from.
std::optional<std::filesystem::path> file_of(const Rule& rule);

}  // namespace halocell::rules
