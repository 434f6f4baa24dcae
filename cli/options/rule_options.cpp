#include "cli/options/rule_options.hpp"

#include <algorithm>

#include "compiler/ir/parameters.hpp"

namespace halocell::cli {

Option rule_dir_option() {
  return {"rule-dir", "DIR", "Look here for NAME.rule, after an input's own folder. Repeatable.", true};
}

Option parameter_option() {
  return {.name = "param",
          .value = "NAME=VALUE",
          .help = "A parameter of the rule; 'halocell rules' lists them. Repeatable.",
          .repeatable = true,
          .keyed = true};
}

RuleOptions read_rule_options(const Settings& settings) {
  RuleOptions options{.folders = settings.paths("rule-dir")};
  for (const std::filesystem::path& folder : options.folders) {
    if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored)) {
      throw InputError("--rule-dir {} is not a folder", folder.string());
    }
  }
  for (const Sourced& text : settings.all("param")) {
    const Parameter parameter = text.parse(parse_parameter);
    if (find_parameter(options.parameters, parameter.name) != nullptr) {
      throw InputError("--param {} is given more than once", parameter.name);
    }
    options.parameters.push_back(parameter);
  }
  return options;
}

std::vector<RulePointer> read_rules(const Settings& settings) {
  const RuleOptions options = read_rule_options(settings);
  const auto find = [&](const Sourced& rule, const Parameters& parameters) {
    return rule.parse([&](const std::string& text) { return find_rule(text, {options.folders, parameters}); });
  };
  std::vector<RulePointer> rules;
  Parameters unused = options.parameters;
  for (const Sourced& text : settings.all("rule")) {
    const RulePointer plain = find(text, {});
    const Parameters own = plain->parameters();
    const auto takes = [&](const Parameter& parameter) { return find_parameter(own, parameter.name) != nullptr; };
    Parameters taken;
    std::ranges::copy_if(options.parameters, std::back_inserter(taken), takes);
    std::erase_if(unused, takes);
    rules.push_back(taken.empty() ? plain : find(text, taken));
  }
  if (unused.empty()) return rules;
  if (rules.size() == 1) find(*settings.get("rule"), unused);  // Refuses it, and lists those that there are.
  throw InputError("--param {} is a parameter of no rule that --rule names", unused.front().name);
}

std::vector<std::filesystem::path> with_rule_files(std::vector<std::filesystem::path> files,
                                                   const std::vector<RulePointer>& rules) {
  for (const RulePointer& rule : rules) {
    if (const auto file = file_of(*rule)) files.push_back(*file);
  }
  return files;
}

}  // namespace halocell::cli
