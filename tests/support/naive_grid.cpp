#include "tests/support/naive_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <ostream>
#include <random>
#include <sstream>
#include <stdexcept>

#include "tests/support/npy_bytes.hpp"

namespace halocell::test {
namespace {

constexpr std::size_t kNpyHeaderBytes = 128;

std::string npy_header(std::int64_t width, std::int64_t height) {
  const std::string shape =
      fmt::format("{{'descr': '|u1', 'fortran_order': False, 'shape': ({}, {}), }}", height, width);
  return std::string("\x93NUMPY\x01\x00\x76\x00", 10) + fmt::format("{:<117}\n", shape);
}

}  // namespace

NaiveGrid NaiveGrid::random(std::int64_t width, std::int64_t height, std::uint64_t seed) {
  NaiveGrid grid{width, height};
  std::mt19937_64 random(seed);
  for (std::uint8_t& cell : grid.cells) cell = random() % 5 < 2 ? 1 : 0;
  return grid;
}

NaiveGrid NaiveGrid::drawn(const std::vector<std::string>& rows) {
  NaiveGrid grid{std::ssize(rows.front()), std::ssize(rows)};
  for (std::int64_t y = 0; y < grid.height; ++y) {
    for (std::int64_t x = 0; x < grid.width; ++x) grid.at(x, y) = rows[y].at(x) == 'o' ? 1 : 0;
  }
  return grid;
}

NaiveGrid NaiveGrid::from_npy(const std::string& bytes) {
  std::int64_t width = 0;
  std::int64_t height = 0;
  char mark = 0;
  const std::string plain = without_npy_comment(bytes);
  std::istringstream shape(plain.substr(plain.find('('), kNpyHeaderBytes));
  shape >> mark >> height >> mark >> width;
  NaiveGrid grid{width, height};
  if (!shape || !plain.starts_with(npy_header(width, height)) || plain.size() != kNpyHeaderBytes + grid.cells.size()) {
    throw std::runtime_error("not a whole array of uint8");
  }
  std::copy(plain.begin() + kNpyHeaderBytes, plain.end(), grid.cells.begin());
  return grid;
}

std::int64_t NaiveGrid::population() const { return std::ranges::count(cells, 1); }

NaiveGrid NaiveGrid::stepped(const std::string& rule, std::int64_t steps, bool wraps_x, bool wraps_y) const {
  const std::array counts{rule.substr(0, rule.find('/')), rule.substr(rule.find('/'))};
  const bool von_neumann = rule.back() == 'V';
  const bool hexagonal = rule.back() == 'H';
  NaiveGrid now = *this;
  NaiveGrid framed{width + 2, height + 2};
  for (; steps > 0; --steps) {
    for (std::int64_t y = -1; y <= height; ++y) {
      if (!wraps_y && (y < 0 || y == height)) continue;
      const std::uint8_t* row = &now.at(0, (y + height) % height);
      std::copy_n(row, width, &framed.at(1, y + 1));
      framed.at(0, y + 1) = wraps_x ? row[width - 1] : 0;
      framed.at(width + 1, y + 1) = wraps_x ? row[0] : 0;
    }
    for (std::int64_t y = 0; y < height; ++y) {
      const std::uint8_t* above = &framed.at(1, y);
      const std::uint8_t* level = &framed.at(1, y + 1);
      const std::uint8_t* below = &framed.at(1, y + 2);
      std::uint8_t* next = &now.at(0, y);
      for (std::int64_t x = 0; x < width; ++x) {
        int alive = above[x] + below[x] + level[x - 1] + level[x + 1];
        if (!von_neumann) alive += above[x - 1] + below[x + 1];
        if (!von_neumann && !hexagonal) alive += above[x + 1] + below[x - 1];
        next[x] = std::strchr(counts[level[x]].c_str(), '0' + alive) != nullptr ? 1 : 0;
      }
    }
  }
  return now;
}

NaiveGrid NaiveGrid::part(std::int64_t x, std::int64_t y, std::int64_t part_width, std::int64_t part_height) const {
  NaiveGrid grid{part_width, part_height};
  for (std::int64_t row = 0; row < part_height; ++row) {
    for (std::int64_t column = 0; column < part_width; ++column) grid.at(column, row) = at(x + column, y + row);
  }
  return grid;
}

std::string NaiveGrid::npy() const { return npy_header(width, height) + std::string(cells.begin(), cells.end()); }

std::string NaiveGrid::rle(const std::string& rule) const {
  std::string text = fmt::format("x = {}, y = {}, rule = {}\n", width, height, rule);
  for (std::int64_t y = 0; y < height; ++y) {
    for (std::int64_t x = 0; x < width; ++x) text += at(x, y) != 0 ? 'o' : 'b';
    text += y + 1 < height ? "$\n" : "!\n";
  }
  return text;
}

std::ostream& operator<<(std::ostream& stream, const NaiveGrid& grid) {
  constexpr std::int64_t kLongestShown = 40;
  stream << grid.width << "x" << grid.height << " with " << grid.population() << " alive\n";
  for (std::int64_t y = 0; y < std::min(grid.height, kLongestShown); ++y) {
    for (std::int64_t x = 0; x < std::min(grid.width, kLongestShown); ++x) stream << (grid.at(x, y) != 0 ? 'o' : '.');
    stream << '\n';
  }
  return stream;
}

}  // namespace halocell::test
