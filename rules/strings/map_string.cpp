// The digits of a MAP rule: a bit for each pattern of the centre and its neighbours, in base 64.
#include <bit>
#include <vector>

#include "rules/strings/life_like.hpp"

namespace halocell::rules {
namespace {

constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr std::size_t kDigitBits = 6;

std::size_t digit_count(Neighbours neighbours) {
  return ((std::size_t{2} << std::popcount(neighbour_bits(neighbours))) + kDigitBits - 1) / kDigitBits;
}

/// Where a pattern's bit lies in the string.
struct Place {
  std::size_t digit;
  std::size_t mask;
};

Place place_of(unsigned pattern, Neighbours neighbours) {
  const unsigned cells = neighbour_bits(neighbours) | kCentreBit;
  std::size_t index = 0;
  for (int bit = 8; bit >= 0; --bit) {
    if ((cells >> bit & 1) != 0) index = 2 * index + (pattern >> bit & 1);
  }
  return {index / kDigitBits, std::size_t{1} << (kDigitBits - 1 - index % kDigitBits)};
}

}  // namespace

std::optional<Neighbours> map_neighbours(std::size_t digits) {
  for (const Neighbours neighbours : {Neighbours::kMoore, Neighbours::kHexagonal, Neighbours::kVonNeumann}) {
    if (digits == digit_count(neighbours)) return neighbours;
  }
  return std::nullopt;
}

std::optional<MooreTable> read_map(std::string_view digits, Neighbours neighbours) {
  if (digits.find_first_not_of(kDigits) != std::string_view::npos) return std::nullopt;
  MooreTable table;
  for (unsigned pattern = 0; pattern < table.size(); ++pattern) {
    const Place place = place_of(pattern, neighbours);
    table[pattern] = (kDigits.find(digits[place.digit]) & place.mask) != 0;
  }
  return table;
}

std::string write_map(const MooreTable& table, Neighbours neighbours) {
  std::vector<std::size_t> values(digit_count(neighbours));
  for (unsigned pattern = 0; pattern < table.size(); ++pattern) {
    const Place place = place_of(pattern, neighbours);
    if (table[pattern]) values[place.digit] |= place.mask;
  }
  std::string digits;
  for (const std::size_t value : values) digits += kDigits[value];
  return digits;
}

}  // namespace halocell::rules
