// What a run does with its observables: when it stops, and what it estimates from their means.
#pragma once

#include <cstdint>

#pragma GCC visibility push(default)

namespace halocell::api {

/// What ends a run, or one replica, before its last step. Both are looked for where statistics are due.
struct Stops {
  bool on_extinction = false;
  /// 0 for none.
  std::int64_t longest_period = 0;

  bool any() const { return on_extinction || longest_period > 0; }
  friend bool operator==(const Stops&, const Stops&) = default;
};

struct Estimates {};

}  // namespace halocell::api

#pragma GCC visibility pop
