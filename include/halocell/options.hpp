// Specs as text. One table of options for each spec gives its flags, its config files, its JSON and its checks.
#pragma once

#include <halocell/messages.hpp>

#include <functional>
#include <vector>

#pragma GCC visibility push(default)

namespace halocell::api {

/// A value for an option: {"size", "64x64"}. That of a switch is "on" or "off".
struct Flag {
  std::string name;
  std::string text;
  /// "run.conf:3". Empty unless it comes from a file.
  std::string origin = {};
};
using Flags = std::vector<Flag>;

/// A member of a spec, to which it refers.
struct Option {
  enum Trait : unsigned {
    kRepeatable = 1,
    /// Its values are KEY=VALUE, and a flag wins only over a config file's value for the same key.
    kKeyed = 2,
    /// It also takes the arguments that follow no flag.
    kPositional = 4,
    /// Its value is another program's flag, and so may start with dashes.
    kTakesFlag = 8,
    kNumber = 16,
    /// to_flags() gives it even at its default.
    kAlways = 32,
    /// It names a file. A job keeps a copy of one that is read, and places one that is written.
    kRead = 64,
    kWritten = 128,
    /// The order of its values does not count, and get() sorts them.
    kSorted = 256,
  };

  std::string name;
  /// What the help calls the value. Empty for a switch.
  std::string value;
  std::string help;
  unsigned traits = 0;
  /// Given as a flag, it overrules these in a config file.
  std::vector<std::string> overrules = {};

  /// Checks a value, and spells it as get() would.
  std::function<std::string(const std::string&)> normalise = {};
  /// These two are empty for an option that has no member, such as --json.
  std::function<void(const std::string&)> set = {};
  std::function<std::vector<std::string>()> get = {};
  /// Where a value that is kRead is more than a file's name: the value, with what `change` gives for each file in it.
  using FileChange = std::function<std::string(const std::string& file)>;
  std::function<std::string(const std::string& value, const FileChange& change)> with_files = {};

  bool is(Trait trait) const { return (traits & trait) != 0; }
};

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
};
using Options = std::vector<OptionGroup>;

/// --config, --json, --quiet and --help, with which every spec's options end.
OptionGroup general_options();

/// Sets the members from the flags, and from the file that --config names. Gives all the values that counted.
Flags set_members(const Options& options, const Flags& flags);
/// Checks the members, and gives those that were `given` or differ from the defaults, spelled as they were given.
Flags get_members(const Options& options, const Options& defaults, const Flags& given);

/// Null if there is none of that name.
const Flag* find_flag(const Flags& flags, std::string_view name);
bool is_on(const Flags& flags, std::string_view name);

/// Each spec has an options_of(), and keeps in `given` the flags that it was made from, for its messages and jobs.
template <class Spec>
Spec from_flags(const Flags& flags) {
  Spec spec;
  spec.given = set_members(options_of(spec), flags);
  return spec;
}

template <class Spec>
Flags to_flags(Spec spec) {
  Spec defaults;
  return get_members(options_of(spec), options_of(defaults), spec.given);
}

}  // namespace halocell::api

#pragma GCC visibility pop
