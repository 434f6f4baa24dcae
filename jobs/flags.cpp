#include "jobs/flags.hpp"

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

Flags without(Flags flags, const std::string& name) {
  std::erase_if(flags, [&](const Flag& flag) { return flag.name == name; });
  return flags;
}

}  // namespace halocell::jobs
