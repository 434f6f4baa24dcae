#include "rules/catalogue.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "compiler/ir/field_rule.hpp"
#include "compiler/ir/translation.hpp"
#include "rules/built_in.hpp"
#include "rules/cpp/program_reader.hpp"
#include "rules/golly/installed.hpp"
#include "rules/golly/rule_file.hpp"
#include "rules/named_rules.hpp"
#include "rules/strings/families.hpp"

namespace halocell::rules {
namespace {

namespace fs = std::filesystem;

struct RuleExtension {
  std::string_view text;
  /// Of what comes before any heading.
  RuleText::Form bare;
};

/// In the order in which they are looked for.
constexpr std::array<RuleExtension, 3> kRuleExtensions{
    {{".rule", RuleText::Form::kNone}, {".table", RuleText::Form::kTable}, {".tree", RuleText::Form::kTree}}};
constexpr std::string_view kHowToNameFolder = "--rule-dir names a folder of rule files, like /usr/share/golly/Rules";

/// Names are the same whatever their case, spaces and punctuation.
std::string key_of(std::string_view name) {
  constexpr std::string_view kPunctuation = " \t-_'\xE2\x80\x99";  // The last three are a curly apostrophe.
  std::string key = lower_case(name);
  std::erase_if(key, [&](char c) { return kPunctuation.find(c) != std::string_view::npos; });
  return key;
}

RulePointer without_parameters(RulePointer rule, const Parameters& given) {
  if (rule) settle_parameters(rule->name(), {}, given);
  return rule;
}

std::string read_rule_file(const fs::path& path) {
  std::error_code error;
  const std::uintmax_t bytes = fs::file_size(path, error);
  if (!error && !std::ifstream(path)) error = {errno, std::generic_category()};
  if (error) throw InputError("cannot read the rule file {}: {}", path.string(), error.message());
  check_rule_file_size(bytes, path.string());
  return read_file(path);
}

const RuleExtension* rule_extension_of(std::string_view path) {
  const auto* found = std::ranges::find_if(
      kRuleExtensions, [name = lower_case(path)](const RuleExtension& each) { return name.ends_with(each.text); });
  return found != kRuleExtensions.end() ? found : nullptr;
}

RuleText read_rule_text(const fs::path& path) {
  return part_rule_text(read_rule_file(path), path.string(), rule_extension_of(path.string())->bare);
}

bool is_program_path(std::string_view text) {
  const std::string name = lower_case(text);
  return name.ends_with(".hpp") || name.ends_with(".h") || name.ends_with(".cpp") || is_python_path(name);
}

/// It goes by its file's whole name, which is how restore_rule() tells its source from a table's. A Python rule goes by
/// its function's, wherever that was defined.
RulePointer program_rule(const fs::path& path, const RuleOptions& options) {
  if (!options.takes_paths) {
    throw InputError("the rule {} is a program, and halocell runs none that you have not named: give it with --rule",
                     in_quotes(path.string()));
  }
  const std::string text = is_python_path(path.string()) ? options.translate(path) : with_headers(path, read_rule_file);
  const auto program = std::make_shared<const FieldProgram>(read_field_program(text, path.string()));
  return std::make_shared<FieldRule>(translated_name(text).value_or(path.filename().string()), program,
                                     options.parameters, FieldRule::Origin::kNamedByUser, path);
}

/// It goes by its file's name, under which Golly and we will look for it. A copy like "Foo (1).rule" goes by its own.
RulePointer rule_from(const RuleText& text, const fs::path& path) {
  const std::string stem = path.stem().string();
  return make_file_rule(text, is_plain_rule_name(stem) || text.name.empty() ? stem : text.name, {.file = path});
}

/// A file with neither a table nor a tree only dresses a rule from elsewhere, and is passed over.
RulePointer rule_among(const std::vector<fs::path>& paths) {
  for (const fs::path& path : paths) {
    if (std::error_code ignored; !fs::is_regular_file(path, ignored)) continue;
    if (const RuleText text = read_rule_text(path); text.form != RuleText::Form::kNone) return rule_from(text, path);
  }
  return nullptr;
}

std::vector<fs::path> files_named(const std::string& name, const std::vector<fs::path>& folders) {
  std::vector<fs::path> paths;
  for (const fs::path& folder : folders) {
    for (const RuleExtension& extension : kRuleExtensions)
      paths.push_back(folder / (name + std::string(extension.text)));
  }
  return paths;
}

/// Patterns that were saved on Windows or a Mac need not have the case right.
std::vector<fs::path> files_named_in_any_case(const std::string& name, const std::vector<fs::path>& folders) {
  std::vector<fs::path> all;
  for (const fs::path& wanted : files_named(lower_case(name), folders)) {
    std::vector<fs::path> paths;
    std::error_code error;
    for (fs::directory_iterator entry(wanted.parent_path(), error); !error && entry != fs::end(entry);
         entry.increment(error)) {
      if (lower_case(entry->path().filename().string()) == wanted.filename()) paths.push_back(entry->path());
    }
    if (paths.size() > 1 && all.empty()) {
      throw InputError("rule {} could be {} or {}", in_quotes(name), paths[0].string(), paths[1].string());
    }
    if (paths.size() == 1) all.push_back(paths.front());
  }
  return all;
}

/// To Golly this is a table, and not our gas.
constexpr std::string_view kGollysHpp = "HPP";

/// Null for text that is neither a name nor in any family's form.
RulePointer known_rule(std::string_view text, const Parameters& parameters) {
  if (text == kGollysHpp) return nullptr;
  const std::string key = key_of(text);
  const auto fits = [&](std::string_view name) { return key_of(name) == key; };
  for (const BuiltInRule& rule : built_in_rules()) {
    if (fits(rule.name)) return rule.make(settle_parameters(rule.name, rule.parameters, parameters));
  }
  for (const NamedRule& rule : named_rules()) {
    if (!fits(rule.name) && std::ranges::none_of(rule.other_names, fits)) continue;
    const std::string name(rule.name);
    return without_parameters(rule.is_table()
                                  ? make_file_rule(part_rule_text(rule.definition, name), name, {.built_in = true})
                                  : parse_rule_string(rule.definition),
                              parameters);
  }
  return without_parameters(parse_rule_string(text), parameters);
}

/// Whether one slip of the fingers turns one into the other.
bool nearly_equal(std::string_view a, std::string_view b) {
  while (!a.empty() && !b.empty() && a.front() == b.front()) a.remove_prefix(1), b.remove_prefix(1);
  while (!a.empty() && !b.empty() && a.back() == b.back()) a.remove_suffix(1), b.remove_suffix(1);
  return (a.size() <= 1 && b.size() <= 1) || (a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0]);
}

[[noreturn]] void refuse_unknown(const std::string& name, const std::vector<fs::path>& folders) {
  if (name == kGollysHpp) {
    throw InputError("rule 'HPP' is Golly's HPP.rule, which was not found: {}. The built-in gas is 'hpp'",
                     kHowToNameFolder);
  }
  std::string advice = ". 'halocell rules' lists the names and the forms of rule strings";
  const auto consider = [&](std::string_view known) {
    if (nearly_equal(key_of(known), key_of(name))) advice = fmt::format(". Did you mean {}?", known);
  };
  for (const BuiltInRule& rule : built_in_rules()) consider(rule.name);
  for (const NamedRule& rule : named_rules()) consider(rule.name);
  std::string search;
  if (is_plain_rule_name(name)) {
    std::vector<std::string> places(folders.size());
    std::ranges::transform(folders, places.begin(), [](const fs::path& folder) { return folder.string(); });
    if (!places.empty())
      search = fmt::format(", and no table or tree of that name is in {}", fmt::join(places, " or "));
    search += fmt::format(" ({})", kHowToNameFolder);
  }
  throw InputError("unknown rule {}: it is no rule string or built-in name{}{}", in_quotes(name), search, advice);
}

/// The `last_resorts` are folders that are searched after all else.
RulePointer search_for_rule(std::string_view text, const RuleOptions& options, std::vector<fs::path> last_resorts) {
  std::string name = trimmed(text);
  if (is_program_path(name)) return program_rule(name, options);
  if (const RuleExtension* extension = rule_extension_of(name)) {
    if (options.takes_paths) return without_parameters(rule_from(read_rule_text(name), name), options.parameters);
    name.resize(name.size() - extension->text.size());
  }
  std::vector<fs::path> folders = options.folders;
  if (!is_plain_rule_name(name)) folders = last_resorts = {};
  if (RulePointer rule = rule_among(files_named(name, folders))) return without_parameters(rule, options.parameters);
  if (RulePointer rule = known_rule(name, options.parameters)) return rule;
  RulePointer rule = rule_among(files_named_in_any_case(name, folders));
  if (!rule) rule = rule_among(files_named(name, last_resorts));
  if (!rule) rule = rule_among(files_named_in_any_case(name, last_resorts));
  if (rule) return without_parameters(rule, options.parameters);
  for (const fs::path& folder : last_resorts) {
    if (std::ranges::count(folders, folder) == 0) folders.push_back(folder);
  }
  refuse_unknown(name, folders);
}

}  // namespace

RulePointer parse_rule(std::string_view text) { return search_for_rule(text, {.takes_paths = false}, {}); }

RulePointer find_rule(std::string_view text, const RuleOptions& options) {
  return search_for_rule(text, options, installed_rule_folders());
}

RulePointer restore_rule(const std::string& name, std::string_view source, const Parameters& parameters) {
  if (source.empty()) return search_for_rule(name, {.parameters = parameters, .takes_paths = false}, {});
  if (is_program_path(name)) {
    const auto program = std::make_shared<const FieldProgram>(read_field_program(source, "the rule's source"));
    return std::make_shared<FieldRule>(name, program, parameters, FieldRule::Origin::kStored);
  }
  return without_parameters(make_file_rule(part_rule_text(source, "the rule's source"), name, {}), parameters);
}

RulePointer with_parameters(const RulePointer& rule, const Parameters& changed) {
  Parameters values = rule->parameters();
  if (changed.empty() || changed == values) return rule;
  values.insert(values.end(), changed.begin(), changed.end());
  if (const FieldRule* fields = as_field_rule(*rule)) return fields->with(values);
  return restore_rule(rule->name(), rule->source(), values);
}

Parameters default_parameters(const Rule& rule) {
  if (const FieldRule* fields = as_field_rule(rule)) return fields->with({})->parameters();
  return rule.parameters().empty() ? Parameters{} : parse_rule(rule.name())->parameters();
}

bool is_rule_path(std::string_view text) { return rule_extension_of(text) != nullptr || is_program_path(text); }

bool is_python_path(std::string_view text) { return lower_case(text).ends_with(".py"); }

std::optional<fs::path> file_of(const Rule& rule) {
  if (const FieldRule* fields = as_field_rule(rule)) return fields->file();
  const auto* from_file = dynamic_cast<const FileRule*>(&rule);
  return from_file != nullptr ? from_file->file() : std::nullopt;
}

}  // namespace halocell::rules
