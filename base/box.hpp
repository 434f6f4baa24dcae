// Points and half-open boxes of cells. Axes that a grid lacks have extent 1.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace halocell {

using Index = std::int64_t;

inline constexpr int kAxes = 3;
inline constexpr int kX = 0;
inline constexpr int kY = 1;
inline constexpr int kZ = 2;

using Point = std::array<Index, kAxes>;

/// These three round as mathematics does, for negative values too. `step` is positive.
constexpr Index round_down(Index value, Index step) { return value - (value % step + step) % step; }
constexpr Index round_up(Index value, Index step) { return round_down(value + step - 1, step); }
constexpr Index ceil_div(Index value, Index step) { return round_up(value, step) / step; }

/// For arithmetic on counts that need not come out whole.
constexpr double real(Index count) { return static_cast<double>(count); }

constexpr Point operator+(const Point& a, const Point& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
constexpr Point operator-(const Point& a, const Point& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
constexpr Point operator*(const Point& a, Index factor) { return {a[0] * factor, a[1] * factor, a[2] * factor}; }

struct Box {
  Point low{};
  Point high{};

  static constexpr Box of_size(const Point& size) { return {{}, size}; }
  static constexpr Box rectangle(Index x, Index y, Index width, Index height) {
    return {{x, y, 0}, {x + width, y + height, 1}};
  }

  constexpr Index extent(int axis) const { return high[axis] - low[axis]; }
  constexpr Point size() const { return high - low; }
  constexpr bool empty() const { return extent(kX) <= 0 || extent(kY) <= 0 || extent(kZ) <= 0; }
  constexpr Index cells() const { return empty() ? 0 : extent(kX) * extent(kY) * extent(kZ); }

  /// The place of a cell in reading order: by z, then y, then x.
  constexpr Index index_of(const Point& cell) const {
    return ((cell[kZ] - low[kZ]) * extent(kY) + cell[kY] - low[kY]) * extent(kX) + cell[kX] - low[kX];
  }

  /// The same rectangle, in the one slice `z`.
  constexpr Box slice(Index z) const { return {{low[kX], low[kY], z}, {high[kX], high[kY], z + 1}}; }
  constexpr Box grown(const Point& margin) const { return {low - margin, high + margin}; }
  constexpr Box shifted(const Point& offset) const { return {low + offset, high + offset}; }

  constexpr Box intersection(const Box& other) const {
    Box common;
    for (int axis = 0; axis < kAxes; ++axis) {
      common.low[axis] = std::max(low[axis], other.low[axis]);
      common.high[axis] = std::min(high[axis], other.high[axis]);
    }
    return common;
  }

  /// The smallest box that holds both.
  constexpr Box hull(const Box& other) const {
    if (empty() || other.empty()) return empty() ? other : *this;
    Box both;
    for (int axis = 0; axis < kAxes; ++axis) {
      both.low[axis] = std::min(low[axis], other.low[axis]);
      both.high[axis] = std::max(high[axis], other.high[axis]);
    }
    return both;
  }

  constexpr bool contains(const Box& other) const { return other.empty() || intersection(other) == other; }

  friend constexpr bool operator==(const Box&, const Box&) = default;
};

/// In reading order.
template <class Visit>
constexpr void for_each_point(const Box& box, const Visit& visit) {
  for (Index z = box.low[kZ]; z < box.high[kZ]; ++z) {
    for (Index y = box.low[kY]; y < box.high[kY]; ++y) {
      for (Index x = box.low[kX]; x < box.high[kX]; ++x) visit(Point{x, y, z});
    }
  }
}

/// Calls `visit(y, z)` in reading order.
template <class Visit>
constexpr void for_each_row(const Box& box, const Visit& visit) {
  for (Index z = box.low[kZ]; z < box.high[kZ]; ++z) {
    for (Index y = box.low[kY]; y < box.high[kY]; ++y) visit(y, z);
  }
}

}  // namespace halocell
