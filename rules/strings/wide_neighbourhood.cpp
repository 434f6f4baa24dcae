#include "rules/strings/wide_neighbourhood.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell::rules {
namespace {

struct NamedShape {
  char letter;
  /// For a cell within reach along x, and within the radius r along y.
  bool (*contains)(int x, int y, int r);
};

/// A hexagonal grid is sheared, so that its third axis runs from north-west to south-east.
constexpr std::array<NamedShape, 14> kNamedShapes{{
    {'M', [](int /*x*/, int /*y*/, int /*r*/) { return true; }},
    {'N', [](int x, int y, int r) { return std::abs(x) + std::abs(y) <= r; }},
    {'C', [](int x, int y, int r) { return x * x + y * y <= r * r + r; }},
    {'2', [](int x, int y, int r) { return x * x + y * y <= r * r; }},
    {'B', [](int x, int y, int /*r*/) { return (x + y) % 2 != 0; }},
    {'D', [](int x, int y, int /*r*/) { return (x + y) % 2 == 0; }},
    {'+', [](int x, int y, int /*r*/) { return x == 0 || y == 0; }},
    {'X', [](int x, int y, int /*r*/) { return x == y || x == -y; }},
    {'*', [](int x, int y, int /*r*/) { return x == 0 || y == 0 || x == y || x == -y; }},
    {'#', [](int x, int y, int /*r*/) { return std::abs(x) == 1 || std::abs(y) == 1; }},
    {'H', [](int x, int y, int r) { return std::abs(x - y) <= r; }},
    {'A', [](int x, int y, int /*r*/) { return x == 0 || y == 0 || x == y; }},
    {'3', [](int x, int y, int /*r*/) { return (x == 0 && y < 0) || (y == 0 && x < 0) || (x == y && x > 0); }},
    {'L', [](int x, int y, int r) { return std::abs(x) <= 2 * r + (y < 0 ? y + 1 : -y); }},
}};

const NamedShape* shape_named(char letter) {
  const auto* shape = std::ranges::find(kNamedShapes, letter, &NamedShape::letter);
  return shape != kNamedShapes.end() ? shape : nullptr;
}

std::vector<int> hexadecimal_values(std::string_view digits) {
  constexpr std::string_view kHexadecimal = "0123456789ABCDEF";
  std::vector<int> values;
  for (const char digit : digits) {
    const std::size_t value = kHexadecimal.find(digit);
    if (value == std::string_view::npos)
      throw InputError("its neighbourhood has {}, which is no hexadecimal digit", in_quotes({&digit, 1}));
    values.push_back(static_cast<int>(value));
  }
  return values;
}

}  // namespace

WideNeighbourhood::WideNeighbourhood(std::string_view spelling, int radius, int states)
    : spelling_(spelling), radius_(radius) {
  const bool has_digits = spelling.starts_with('@') || spelling.starts_with('W');
  if (!has_digits && spelling != "G" && (spelling.size() != 1 || shape_named(letter()) == nullptr)) {
    throw InputError(
        "the neighbourhood must be NM, NN, NC, N2, NB, ND, N+, NX, N*, N#, NH, NA, N3, NL or NG, or N@ or NW with "
        "its digits");
  }
  const int longest = has_digits || letter() == 'G' ? 50 : letter() == 'L' ? 250 : 500;
  if (radius < 1 || radius > longest) throw InputError("the radius of N{} must be from 1 to {}", letter(), longest);
  if (!has_digits) return;
  // An H only tells a viewer to draw hexagons.
  spelling.remove_suffix(spelling.ends_with('H') || spelling.ends_with('L') ? 1 : 0);
  if (letter() == '@') {
    read_marks(spelling.substr(1));
  } else {
    read_weights(spelling.substr(1), states);
  }
}

/// A bit for each cell but the middle.
void WideNeighbourhood::read_marks(std::string_view digits) {
  const int wanted = radius_ * (radius_ + 1);
  for (const int value : hexadecimal_values(digits)) {
    for (int bit = 3; bit >= 0; --bit) weights_.push_back(value >> bit & 1);
  }
  if (std::ssize(digits) != wanted)
    throw InputError("N@ has {}, but needs {} at this radius", counted(std::ssize(digits), "digit"), wanted);
  weights_.insert(weights_.begin() + std::ssize(weights_) / 2, 1);
}

/// One digit or two for each cell, whose highest bit is a minus sign. After a comma, one for each state.
void WideNeighbourhood::read_weights(std::string_view digits, int states) {
  const std::size_t comma = digits.find(',');
  const std::vector<int> values = hexadecimal_values(digits.substr(0, comma));
  const int area = (2 * radius_ + 1) * (2 * radius_ + 1);
  const bool in_pairs = std::ssize(values) > area;
  if (const int wanted = in_pairs ? 2 * area : area; std::ssize(values) != wanted) {
    throw InputError("NW has {}, but needs {} or {} at this radius", counted(std::ssize(values), "digit"), area,
                     2 * area);
  }
  const int sign = in_pairs ? 0x80 : 0x8;
  for (std::size_t i = 0; i < values.size(); i += in_pairs ? 2 : 1) {
    const int code = in_pairs ? 16 * values[i] + values[i + 1] : values[i];
    weights_.push_back(code < sign ? code : sign - code);
  }
  if (comma == std::string_view::npos) return;
  state_weights_ = hexadecimal_values(digits.substr(comma + 1));
  if (std::ssize(state_weights_) != states)
    throw InputError("it has {} states, but weights for {}", states, state_weights_.size());
}

int WideNeighbourhood::weight(int x, int y) const {
  if (!weights_.empty()) return weights_[(y + radius_) * (2 * radius_ + 1) + x + radius_];
  if (letter() == 'G') return (radius_ + 1 - std::abs(x)) * (radius_ + 1 - std::abs(y));
  return (x == 0 && y == 0) || shape_named(letter())->contains(x, y, radius_) ? 1 : 0;
}

ir::WeightedCells WideNeighbourhood::cells() const {
  ir::WeightedCells all;
  for (int x = -reach(); x <= reach(); ++x) {
    for (int y = -radius_; y <= radius_; ++y) {
      if (const int each = weight(x, y); each != 0) all.emplace_back(Offset{x, y}, each);
    }
  }
  return all;
}

int WideNeighbourhood::largest_count() const {
  int count = weighs_middle() ? 0 : -1;
  for (int x = -reach(); x <= reach(); ++x) {
    for (int y = -radius_; y <= radius_; ++y) count += std::max(weight(x, y), 0);
  }
  return state_weights_.empty() ? count : count * std::ranges::max(state_weights_);
}

}  // namespace halocell::rules
