// What is measured of a grid: exact counts, and the quantities that a rule makes of them.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace halocell {

/// A bond is a pair of neighbours along an axis. Across a dead edge, a cell has a bond with a cell in state 0.
struct Histogram {
  std::int64_t cells = 0;
  /// The cells in each state.
  std::vector<std::int64_t> states;
  /// Both are 0 unless they were asked for.
  std::int64_t bonds = 0;
  std::int64_t unlike_bonds = 0;
  /// For a rule of fields, each observable's sum over the cells, or its minimum or maximum. Such a rule's two `states`
  /// are all 0, and anything else.
  std::vector<double> sums = {};

  std::int64_t population() const { return cells - states.front(); }
  double per_cell(std::int64_t count) const { return static_cast<double>(count) / static_cast<double>(cells); }
  double density() const { return per_cell(population()); }

  friend bool operator==(const Histogram&, const Histogram&) = default;
};

inline constexpr std::size_t kPowers = 4;
/// The means of an observable's powers, from the first.
using Moments = std::array<double, kPowers>;

/// A quantity that shows in an observable's fluctuations.
struct Response {
  std::string name;
  std::function<double(const Moments& moments, double cells)> value;
};

struct Observable {
  std::string name;
  /// The same for any parameters of the rule.
  std::function<double(const Histogram&)> value;
  bool needs_bonds = false;
  std::vector<Response> responses = {};
};

}  // namespace halocell
