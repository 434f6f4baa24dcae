// How a probability and a seed become the integers that random rules go by.
#pragma once

#include <cmath>
#include <cstdint>

namespace halocell {

/// An event happens where a cell's 32-bit random number is below this.
inline std::uint64_t threshold_of(double chance) {
  return static_cast<std::uint64_t>(std::llround(std::ldexp(chance, 32)));
}

/// Sets a rule's random numbers apart from the soup's, which the seed itself keys.
constexpr std::uint64_t random_key(std::uint64_t seed) { return seed ^ 0x68616C6F63656C6C; }

}  // namespace halocell
