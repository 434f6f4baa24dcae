#include "jobs/flags.hpp"

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "jobs/slurm/quoting.hpp"

namespace halocell::jobs {

std::vector<std::string> words_of(const Flags& flags) {
  std::vector<std::string> words;
  for (const Flag& flag : flags)
    check_one_line(words.emplace_back("--" + flag.name + (flag.value ? "=" + *flag.value : "")));
  return words;
}

std::string describe(const Flags& flags) {
  std::string text;
  for (const std::string& word : words_of(flags)) text += word.substr(2) + " ";
  return trimmed(text);
}

std::string lines_of(const Flags& flags) { return fmt::format("{}\n", fmt::join(words_of(flags), "\n")); }

Flags flags_in(const std::string& lines) {
  Flags flags;
  for (const std::string& word : split(lines, "\n")) {
    if (!word.starts_with("--")) continue;
    const std::size_t equals = word.find('=');
    flags.push_back({word.substr(2, equals - 2)});
    if (equals != std::string::npos) flags.back().value = word.substr(equals + 1);
  }
  return flags;
}

Flags without(Flags flags, const std::string& name) {
  std::erase_if(flags, [&](const Flag& flag) { return flag.name == name; });
  return flags;
}

}  // namespace halocell::jobs
