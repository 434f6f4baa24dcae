// The cases of a sweep, and how they are shared among the tasks of an array.
#pragma once

#include "jobs/flags.hpp"

namespace halocell::jobs {

inline constexpr std::size_t kMaxCases = 100'000;

struct Axis {
  /// A flag of `run`, or FLAG.KEY for one that takes KEY=VALUE.
  std::string name;
  std::vector<std::string> values = {};

  Flag flag(const std::string& value) const;
  /// Whether that is one of its flags, with any value.
  bool covers(const Flag& other) const;
};

/// From the value of --vary. Throws InputError.
Axis parse_axis(const std::string& text);

/// A value from each axis, in every way; the last axis changes fastest. Throws InputError past kMaxCases.
std::vector<std::vector<std::string>> combinations(const std::vector<Axis>& axes);

/// The places of each task's cases, so that the tasks take about equally long. None is left empty.
std::vector<std::vector<std::size_t>> pack(const std::vector<double>& seconds, std::size_t tasks);

}  // namespace halocell::jobs
