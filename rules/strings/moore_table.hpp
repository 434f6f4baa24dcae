// The table behind every rule string of radius 1: which 3 x 3 patterns of live cells leave the centre alive.
#pragma once

#include <bitset>

namespace halocell::rules {

/// A pattern has a bit for each cell in reading order, the north-west the highest, as in a MAP string.
using MooreTable = std::bitset<512>;

inline constexpr unsigned kCentreBit = 0b000'010'000;

/// Hexagonal is Golly's: Moore without the north-east and south-west corners.
enum class Neighbours { kMoore, kHexagonal, kVonNeumann };

/// The bits of a pattern that are neighbours.
constexpr unsigned neighbour_bits(Neighbours neighbours) {
  if (neighbours == Neighbours::kMoore) return 0b111'101'111;
  return neighbours == Neighbours::kHexagonal ? 0b110'101'011 : 0b010'101'010;
}

}  // namespace halocell::rules
