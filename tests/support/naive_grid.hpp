// A whole grid of two-state cells and the plainest way to step it. It shares no code with halocell.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

namespace halocell::test {

struct NaiveGrid {
  std::int64_t width = 0;
  std::int64_t height = 0;
  /// Row by row.
  std::vector<std::uint8_t> cells = std::vector<std::uint8_t>(width * height);

  static NaiveGrid random(std::int64_t width, std::int64_t height, std::uint64_t seed);
  /// Rows of '.' and 'o'.
  static NaiveGrid drawn(const std::vector<std::string>& rows);
  /// Takes only what halocell writes, and throws for anything else.
  static NaiveGrid from_npy(const std::string& bytes);

  std::uint8_t& at(std::int64_t x, std::int64_t y) { return cells[y * width + x]; }
  std::uint8_t at(std::int64_t x, std::int64_t y) const { return cells[y * width + x]; }
  std::int64_t population() const;

  /// `rule` is spelled B3/S23, with V or H after it or not.
  NaiveGrid stepped(const std::string& rule, std::int64_t steps, bool wraps_x = true, bool wraps_y = true) const;
  NaiveGrid part(std::int64_t x, std::int64_t y, std::int64_t part_width, std::int64_t part_height) const;

  std::string npy() const;
  /// `rule` may have a suffix.
  std::string rle(const std::string& rule) const;

  friend bool operator==(const NaiveGrid&, const NaiveGrid&) = default;
};

std::ostream& operator<<(std::ostream& stream, const NaiveGrid& grid);

}  // namespace halocell::test
