// The flags that a job gives to halocell.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace halocell::jobs {

/// An option of halocell, without its dashes. A switch has no value.
struct Flag {
  std::string name;
  std::optional<std::string> value = {};
};
using Flags = std::vector<Flag>;

/// A word for each: --size=64x64. Throws InputError for a newline.
std::vector<std::string> words_of(const Flags& flags);
/// "rule=B3/S23 size=64x64"
std::string describe(const Flags& flags);

/// The text of a run's file of flags, and back.
std::string lines_of(const Flags& flags);
Flags flags_in(const std::string& lines);

Flags without(Flags flags, const std::string& name);

}  // namespace halocell::jobs
