#include "cli/settings.hpp"

#include <boost/program_options.hpp>
#include <fmt/ranges.h>

#include <sstream>

#include "base/text.hpp"
#include "io/patterns/text_reader.hpp"

namespace halocell::cli {
namespace {

namespace po = boost::program_options;

using Values = std::map<std::string, std::vector<Sourced>>;

constexpr unsigned kHelpColumns = 100;

po::options_description describe(const OptionGroups& groups) {
  po::options_description all(kHelpColumns);
  for (const OptionGroup& group : groups) {
    po::options_description described(group.title, kHelpColumns);
    for (const Option& option : group.options) {
      if (option.value == nullptr) {
        described.add_options()(option.name, option.help);
      } else {
        described.add_options()(option.name, po::value<std::string>()->value_name(option.value), option.help);
      }
    }
    all.add(described);
  }
  return all;
}

bool has_trait(const OptionGroups& groups, const std::string& name, bool Option::*trait) {
  return std::ranges::any_of(groups, [&](const OptionGroup& group) {
    return std::ranges::any_of(group.options,
                               [&](const Option& option) { return option.*trait && option.name == name; });
  });
}

/// Adds what Boost makes of the command line, or of one line of a file.
template <class Parser>
void add(Values& values, const OptionGroups& groups, const std::string& origin, const Parser& parser) {
  try {
    for (const po::option& option : parser().options) {
      if (option.string_key.empty()) throw InputError("unexpected argument {}", in_quotes(option.value.front()));
      std::vector<Sourced>& given = values[option.string_key];
      if (!given.empty() && !has_trait(groups, option.string_key, &Option::repeatable)) {
        throw InputError("--{} is given more than once", option.string_key);
      }
      given.push_back({option.value.empty() ? "on" : option.value.front(), origin});
      const std::string& value = given.back().text;
      if (value.empty()) throw InputError("--{} has an empty value", option.string_key);
      // Boost would take the next flag for a value that was left out.
      if (value.starts_with("--") && !has_trait(groups, option.string_key, &Option::takes_flag))
        throw InputError("--{} needs a value before {}", option.string_key, in_quotes(value));
    }
  } catch (const po::error& error) {
    throw InputError("{} (--help lists the options)", error.what());
  }
}

/// Boost's syntax is "name = value". People also paste flags as they stand, and write "Halo_Depth: 4".
std::string in_boost_syntax(std::string line, const po::options_description& described) {
  if (line.starts_with("--")) line.erase(0, 2);
  const std::size_t name_end = std::min(line.find_first_of(" \t=:"), line.size());
  std::string name = lower_case(line.substr(0, name_end));
  std::ranges::replace(name, '_', '-');
  const po::option_description* option = name.empty() ? nullptr : described.find_nothrow(name, false);
  if (option == nullptr || name != option->long_name()) {
    throw InputError("{} is not an option (--help lists them)", in_quotes(line.substr(0, name_end)));
  }
  if (name == "config" || name == "help") throw InputError("--{} cannot be given in a config file", name);
  const std::string rest = trimmed(line.substr(name_end));
  if (rest.starts_with('=') || rest.starts_with(':')) return name + "=" + rest.substr(1);
  const bool bare_switch = option->semantic()->max_tokens() == 0 && (rest.empty() || rest.starts_with('#'));
  return name + "=" + (bare_switch ? "on" : rest);
}

po::parsed_options parse_config_line(const std::string& line, const po::options_description& described) {
  if (line.empty() || line.starts_with('#') || line.starts_with(';')) return po::parsed_options(&described);
  if (line.starts_with('[')) throw InputError("a config file has no sections");
  const std::size_t hash = line.find('#');
  if (hash != std::string::npos && std::isspace(static_cast<unsigned char>(line[hash - 1])) == 0) {
    throw InputError("# starts a comment: put a space before it, or give this value as a flag");
  }
  std::istringstream stream(in_boost_syntax(line, described));
  po::parsed_options parsed = po::parse_config_file(stream, described);
  for (po::option& option : parsed.options) {
    std::string& value = option.value.front();
    if (value.starts_with('"') || value.starts_with('\'')) {
      if (value.size() < 2 || value.back() != value.front()) throw InputError("a quote is not closed");
      value = value.substr(1, value.size() - 2);
    }
  }
  return parsed;
}

Values read_config(const OptionGroups& groups, const std::string& path) {
  constexpr std::size_t kLongestLine = 8192;
  const po::options_description described = describe(groups);
  Values from_file;
  for (TextReader text(path); text.peek() != TextReader::kEnd; text.get()) {
    const std::string origin = text.place();
    Sourced{text.get_line(kLongestLine), origin}.parse([&](const std::string& line) {
      if (line.size() == kLongestLine) throw InputError("the line is over {} characters long", kLongestLine - 1);
      add(from_file, groups, origin, [&] { return parse_config_line(trimmed(line), described); });
    });
  }
  return from_file;
}

void add_other_keys(std::vector<Sourced>& values, std::vector<Sourced> more) {
  const auto key_of = [](const Sourced& value) { return lower_case(split(value.text, "=").front()); };
  std::erase_if(more, [&](const Sourced& value) { return std::ranges::count(values, key_of(value), key_of) > 0; });
  values.insert(values.begin(), more.begin(), more.end());
}

}  // namespace

OptionGroup general_options() {
  return {"General",
          {{"config", "FILE", "Options in a file, a line each: name = value. Flags win over it."},
           {"json", nullptr, "Print the result as JSON, and nothing else on standard output."},
           {"quiet", nullptr, "Print no notes and no progress bar."},
           {"help,h", nullptr, "Print this help."}}};
}

std::string format_help(const OptionGroups& groups) {
  std::ostringstream text;
  text << describe(groups);
  return text.str();
}

Settings::Settings(const OptionGroups& groups, const std::vector<std::string>& arguments) {
  // An abbreviation that works today would break when an option is added.
  constexpr int kStyle = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  const po::options_description described = describe(groups);
  const bool passes_on = std::ranges::any_of(groups, &OptionGroup::passes_on);
  const auto own_end = passes_on ? std::ranges::find(arguments, "--") : arguments.end();
  if (own_end != arguments.end()) passed_on_.assign(own_end + 1, arguments.end());
  po::command_line_parser parser(std::vector(arguments.begin(), own_end));
  po::positional_options_description positional;
  for (const OptionGroup& group : groups) {
    for (const Option& option : group.options) {
      if (option.positional) parser.positional(positional.add(option.name, -1));
    }
  }
  add(values_, groups, "", [&] { return parser.options(described).style(kStyle).run(); });
  if (!has("config") || has("help")) return;
  Values from_file = read_config(groups, get("config")->text);
  values_.merge(from_file);
  for (const auto& [name, overruled] : from_file) {
    if (has_trait(groups, name, &Option::keyed)) add_other_keys(values_[name], overruled);
  }
}

void Settings::fall_back_on(const OptionGroups& groups, const std::string& path) {
  for (const auto& [name, values] : read_config(groups, path)) {
    if (has(name) && !has_trait(groups, name, &Option::repeatable)) continue;
    values_[name].insert(values_[name].begin(), values.begin(), values.end());
  }
}

void Settings::refuse(const std::string& name, std::string_view wanted) const {
  const Sourced value = *get(name);
  throw InputError("{}{} must be {}, not {}", value.origin.empty() ? "--" : value.origin + ": ", name, wanted,
                   in_quotes(value.text));
}

std::optional<Sourced> Settings::get(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  return values_.at(name).front();
}

std::vector<Sourced> Settings::all(const std::string& name) const {
  return has(name) ? values_.at(name) : std::vector<Sourced>{};
}

std::vector<std::filesystem::path> Settings::paths(const std::string& name) const {
  std::vector<std::filesystem::path> paths;
  for (const Sourced& value : all(name)) paths.emplace_back(value.text);
  return paths;
}

std::vector<std::filesystem::path> Settings::existing(std::initializer_list<const char*> names) const {
  std::vector<std::filesystem::path> found;
  std::error_code missing;
  for (const char* name : names) {
    std::ranges::copy_if(paths(name), std::back_inserter(found),
                         [&](const auto& path) { return exists(path, missing); });
  }
  return found;
}

bool Settings::enabled(const std::string& name, bool otherwise) const {
  const auto picked = choice(name, {"on", "off", "true", "false", "yes", "no", "1", "0"});
  return picked ? *picked % 2 == 0 : otherwise;
}

std::optional<Index> Settings::integer(const std::string& name, Index low, Index high) const {
  if (!has(name)) return std::nullopt;
  const std::optional<Index> value = parse_integer(trimmed(get(name)->text));
  if (!value || *value < low || *value > high) refuse(name, fmt::format("a whole number from {} to {}", low, high));
  return value;
}

std::optional<std::vector<Index>> Settings::integers(const std::string& name, Index low, Index high) const {
  if (!has(name)) return std::nullopt;
  std::vector<Index> values;
  for (const std::string& part : split(get(name)->text, ",")) {
    const std::optional<Index> value = parse_integer(part);
    if (!value || *value < low || *value > high)
      refuse(name, fmt::format("whole numbers from {} to {}, parted by commas", low, high));
    values.push_back(*value);
  }
  return values;
}

std::optional<std::uint64_t> Settings::unsigned_integer(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  const auto value = parse_number<std::uint64_t>(get(name)->text);
  if (!value) refuse(name, "a whole number from 0 to 2^64 - 1");
  return value;
}

std::optional<double> Settings::real(const std::string& name, double low, double high) const {
  if (!has(name)) return std::nullopt;
  const auto value = parse_number<double>(get(name)->text);
  if (!value || !(*value >= low && *value <= high)) refuse(name, fmt::format("a number from {} to {}", low, high));
  return value;
}

std::optional<double> Settings::duration(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  const std::optional<double> seconds = parse_duration(get(name)->text);
  if (!seconds) refuse(name, "a time like 90s, 45m, 1.5h, 2d or D-HH:MM:SS");
  return seconds;
}

std::optional<std::size_t> Settings::choice(const std::string& name,
                                            const std::vector<std::string_view>& choices) const {
  if (!has(name)) return std::nullopt;
  const auto found = std::ranges::find(choices, lower_case(get(name)->text));
  if (found == choices.end()) refuse(name, fmt::format("one of {}", fmt::join(choices, ", ")));
  return found - choices.begin();
}

}  // namespace halocell::cli
