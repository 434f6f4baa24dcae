// The options that go with --rule: where its file is, and its parameters.
#pragma once

#include <vector>

#include "cli/settings.hpp"
#include "rules/catalogue.hpp"

namespace halocell::cli {

Option rule_dir_option();
Option parameter_option();

RuleOptions read_rule_options(const Settings& settings);

/// For a command whose --rule is repeatable. Each rule takes those of the parameters that it has.
std::vector<RulePointer> read_rules(const Settings& settings);

/// Adds the files of those rules that have one.
std::vector<std::filesystem::path> with_rule_files(std::vector<std::filesystem::path> files,
                                                   const std::vector<RulePointer>& rules);

}  // namespace halocell::cli
