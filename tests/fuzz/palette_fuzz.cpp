#include <cmath>
#include <cstring>

#include "base/error.hpp"
#include "io/images/colour_bar.hpp"
#include "tests/fuzz/target.hpp"

// The text is refused with an InputError, or is a palette. Its last bytes, as a range, then get a colour bar.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace halocell;
  io::Palette palette = io::parse_palette("viridis");
  try {
    palette = io::parse_palette({reinterpret_cast<const char*>(data), size});
  } catch (const InputError&) {
  }
  test::require(palette.kind != io::Palette::kScale || palette.stops.size() >= 2, "a scale has two ends");
  std::array<double, 2> ends{};
  if (size < sizeof ends) return 0;
  std::memcpy(ends.data(), data + size - sizeof ends, sizeof ends);
  if (!std::isfinite(ends[0]) || !std::isfinite(ends[1])) return 0;
  const auto [low, high] = std::minmax(ends[0], ends[1]);
  test::require(io::colour_bar("u", palette, {low, high}, 1).width < 400, "a colour bar is narrow");
  return 0;
}
