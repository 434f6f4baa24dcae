// What --stop-when is given.
#pragma once

#include <string>
#include <string_view>

namespace halocell::simulation {

struct StopCondition {
  std::string name;
  std::string comparison;
  double value = 0;

  /// "population <= 10", however it was typed.
  std::string text() const;
};

/// Throws InputError.
StopCondition parse_stop_condition(std::string_view text);

}  // namespace halocell::simulation
