// Reads config files and site files.
#include "io/patterns/text_reader.hpp"
#include "simulation/options/option.hpp"

namespace halocell::api {
namespace {

/// Without its comment and its quotes.
std::string config_value(const std::string& rest) {
  const std::string whole = trimmed(rest);
  const bool is_quoted = whole.starts_with('"') || whole.starts_with('\'');
  const std::size_t hash = whole.find('#', is_quoted ? whole.find(whole.front(), 1) : 0);
  if (hash != std::string::npos &&
      (hash == 0 ? rest.starts_with('#') : std::isspace(static_cast<unsigned char>(whole[hash - 1])) == 0))
    throw InputError("# starts a comment: put a space before it, or the value in quotes");
  std::string value = trimmed(whole.substr(0, hash));
  if (!is_quoted) return value;
  if (value.size() < 2 || value.back() != value.front()) throw InputError("a quote is not closed");
  return value.substr(1, value.size() - 2);
}

/// The syntax is "name = value". People also paste flags as they stand, and write "Halo_Depth: 4".
Flag parse_config_line(std::string line, const Options& options) {
  if (line.starts_with('[')) throw InputError("a config file has no sections");
  if (line.starts_with("--")) line.erase(0, 2);
  const std::size_t name_end = std::min(line.find_first_of(" \t=:"), line.size());
  const std::string name = replaced(lower_case(line.substr(0, name_end)), "_", "-");
  const Option* option = find_option(options, name);
  if (option == nullptr)
    throw InputError("{} is not an option (--help lists them)", in_quotes(line.substr(0, name_end)));
  if (name == "config" || name == "help") throw InputError("--{} cannot be given in a config file", name);

  const std::string rest = trimmed(line.substr(name_end));
  if (rest.starts_with('=') || rest.starts_with(':')) return {name, config_value(rest.substr(1))};
  const bool bare_switch = option->value.empty() && (rest.empty() || rest.starts_with('#'));
  return {name, bare_switch ? "on" : config_value(rest)};
}

}  // namespace

Flags read_config(const Options& options, const std::filesystem::path& path) {
  constexpr std::size_t kLongestLine = 8192;
  Flags flags;
  for (io::TextReader text(path); text.peek() != io::TextReader::kEnd; text.get()) {
    const std::string origin = text.place();
    Sourced{text.get_line(kLongestLine), origin}.parse([&](const std::string& whole_line) {
      if (whole_line.size() == kLongestLine) throw InputError("the line is over {} characters long", kLongestLine - 1);
      const std::string line = trimmed(whole_line);
      if (line.empty() || line.starts_with('#') || line.starts_with(';')) return;
      Flag flag = parse_config_line(line, options);
      flag.origin = origin;
      add_flag(options, flag, flags);
    });
  }
  return flags;
}

}  // namespace halocell::api
