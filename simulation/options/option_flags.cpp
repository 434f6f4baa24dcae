// From flags to a spec's members, and back.
#include "simulation/options/option.hpp"

namespace halocell::api {
namespace {

std::string flag_key(const Flag& flag) { return lower_case(split(flag.text, "=").front()); }

bool overrules(const Options& options, const Flag& flag, const Flag& from_file) {
  const Option& option = *find_option(options, flag.name);
  if (flag.name == from_file.name) return !option.is(Option::kKeyed) || flag_key(flag) == flag_key(from_file);
  return std::ranges::count(option.overrules, from_file.name) > 0;
}

/// In a file, an option has no dashes.
void set_member(const Option& option, const Flag& flag) {
  try {
    if (option.set) {
      option.set(flag.text);
    } else {
      option.normalise(flag.text);
    }
  } catch (const InputError& error) {
    if (flag.origin.empty()) throw;
    const std::string_view message = error.what();
    throw InputError("{}: {}", flag.origin, message.substr(message.starts_with("--" + flag.name + " must") ? 2 : 0));
  }
}

Flags flags_for(const Option& option, const Option& by_default, Flags given) {
  std::erase_if(given, [&](const Flag& flag) { return flag.name != option.name; });
  if (!option.get) return given;
  const std::vector<std::string> texts = option.get();
  std::vector<std::string> meant(given.size());
  std::ranges::transform(given, meant.begin(), option.normalise, &Flag::text);
  if (option.is(Option::kSorted)) std::ranges::sort(meant);
  if (meant == texts) return given;
  if (texts == by_default.get() && !option.is(Option::kAlways)) return {};
  Flags flags;
  for (const std::string& text : texts) flags.push_back({option.name, option.normalise(text)});
  return flags;
}

}  // namespace

Option bare_switch(const std::string& name, const std::string& help) {
  bool unused = false;
  return {.name = name, .help = help, .normalise = row({name}, unused, on_or_off()).normalise};
}

OptionGroup general_options() {
  return {
      "General",
      {{"config", "FILE", "Options in a file, a line each: name = value. Flags win over it.", 0, {}, std::identity()},
       bare_switch("json", "Print the result as JSON, and nothing else on standard output."),
       bare_switch("quiet", "Print no notes and no progress bar."),
       bare_switch("help", "Print this help.")}};
}

const Option* find_option(const Options& options, std::string_view name) {
  for (const OptionGroup& group : options) {
    if (const auto found = std::ranges::find(group.options, name, &Option::name); found != group.options.end())
      return &*found;
  }
  return nullptr;
}

void add_flag(const Options& options, Flag flag, Flags& flags) {
  const Option* option = find_option(options, flag.name);
  if (option == nullptr) throw InputError("{} is not an option: names are like 'halo-depth'", in_quotes(flag.name));
  if (!option->is(Option::kRepeatable) && find_flag(flags, flag.name) != nullptr)
    throw InputError("--{} is given more than once", flag.name);
  if (flag.text.empty()) throw InputError("--{} has an empty value", flag.name);
  // A command line's parser takes the next flag for a value that was left out.
  if (flag.text.starts_with("--") && !option->is(Option::kTakesFlag))
    throw InputError("--{} needs a value before {}", flag.name, in_quotes(flag.text));
  flags.push_back(std::move(flag));
}

Flags set_members(const Options& options, const Flags& flags) {
  Flags own;
  for (const Flag& flag : flags) add_flag(options, flag, own);
  const Flag* config = find_flag(own, "config");
  Flags all = config != nullptr ? read_config(options, config->text) : Flags{};
  for (const Flag& flag : own) std::erase_if(all, [&](const Flag& other) { return overrules(options, flag, other); });
  all.insert(all.end(), own.begin(), own.end());
  for (const Flag& flag : all) set_member(*find_option(options, flag.name), flag);
  return all;
}

Flags get_members(const Options& options, const Options& defaults, const Flags& given) {
  Flags flags;
  for (const OptionGroup& group : options) {
    for (const Option& option : group.options)
      std::ranges::move(flags_for(option, *find_option(defaults, option.name), given), std::back_inserter(flags));
  }
  return flags;
}

const Flag* find_flag(const Flags& flags, std::string_view name) {
  const auto found = std::ranges::find(flags, name, &Flag::name);
  return found != flags.end() ? &*found : nullptr;
}

bool is_on(const Flags& flags, std::string_view name) {
  const Flag* flag = find_flag(flags, name);
  return flag != nullptr && on_or_off().parse(flag->text).value_or(false);
}

bool is_flag(const Flags& flags, std::string_view name) {
  const Flag* flag = find_flag(flags, name);
  return flag != nullptr && flag->origin.empty();
}

std::vector<Sourced> values_of(const Flags& flags, std::string_view name) {
  std::vector<Sourced> values;
  for (const Flag& flag : flags) {
    if (flag.name == name) values.push_back({flag.text, flag.origin});
  }
  return values;
}

std::optional<Sourced> value_of(const Flags& flags, std::string_view name) {
  const Flag* flag = find_flag(flags, name);
  return flag != nullptr ? std::optional(Sourced{flag->text, flag->origin}) : std::nullopt;
}

std::vector<std::filesystem::path> existing(const Flags& flags, std::initializer_list<const char*> names) {
  std::vector<std::filesystem::path> found;
  for (const Flag& flag : flags) {
    if (std::error_code missing;
        std::ranges::count(names, flag.name) > 0 && std::filesystem::exists(flag.text, missing))
      found.emplace_back(flag.text);
  }
  return found;
}

}  // namespace halocell::api
