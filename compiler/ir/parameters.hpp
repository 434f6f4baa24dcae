// The numbers that a rule can be tuned by: as text, and held against what the rule takes.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "compiler/ir/rule.hpp"

namespace halocell {

struct ParameterRange {
  std::string_view name;
  double default_value = 0;
  /// Both are allowed.
  double low = 0;
  double high = 0;
  std::string_view meaning;
};

/// Reads NAME=VALUE. Throws InputError.
Parameter parse_parameter(std::string_view text);

/// A rule spells its parameters' names, and users may give them in any case. Null if there is none.
const Parameter* find_parameter(const Parameters& parameters, std::string_view name);
/// "p1=0.5,p2=1", with the fewest digits that give the same values back.
std::string format_parameters(const Parameters& parameters);

/// "from 0 to 1, default 0.5".
std::string format_range(const ParameterRange& range);

/// A value for each range, in their order: the last one given, else the default. Throws InputError, with the list of
/// those there are, for a parameter that is unknown or out of range.
Parameters settle_parameters(std::string_view rule, std::span<const ParameterRange> ranges, const Parameters& given);

}  // namespace halocell
