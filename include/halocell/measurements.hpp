// What a run does with its observables: when it stops, and what it estimates from their means.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#pragma GCC visibility push(default)

namespace halocell::api {

/// What ends a run, or one replica, before its last step. All are looked for where statistics are due.
struct Stops {
  bool on_extinction = false;
  /// 0 for none.
  std::int64_t longest_period = 0;
  /// Each is like "population <= 10", and any one of them is enough.
  std::vector<std::string> when = {};

  bool any() const { return on_extinction || longest_period > 0 || !when.empty(); }
  friend bool operator==(const Stops&, const Stops&) = default;
};

/// What is made of the observables and their means.
struct Estimates {
  /// Each is NAME=FORMULA, as for --derive.
  std::vector<std::string> derived = {};
  /// The means at each value of the replicas' parameters, as CSV and as SVG.
  std::optional<std::filesystem::path> table = {};
  std::optional<std::filesystem::path> plot = {};
  /// Those that the two show. Empty for all but the higher moments.
  std::vector<std::string> names = {};
  /// The parameter along the plot's x axis. Empty for the one that takes the most values.
  std::string against = {};
};

}  // namespace halocell::api

#pragma GCC visibility pop
