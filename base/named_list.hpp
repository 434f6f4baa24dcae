// A name with a list of values, as --vary and --replicas take them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace halocell {

inline constexpr std::size_t kMaxListedValues = 100'000;

struct NamedList {
  std::string name;
  std::vector<std::string> values;
};

/// From NAME=LIST. Values are parted by semicolons if there are any, and by commas if not. One of them may be a
/// range: 1..100, or 2.2..2.3:0.02 with a step. Throws InputError, which names `flag`.
NamedList parse_named_list(std::string_view flag, const std::string& text);

}  // namespace halocell
