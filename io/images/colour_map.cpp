#include "io/images/colour_map.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace halocell::io {
namespace {

/// Most grids are nearly empty, so the scale is a square root, and a single live cell is already visible.
std::uint8_t grey(double density) {
  constexpr double kDimmest = 40;
  return density == 0 ? 0 : static_cast<std::uint8_t>(std::lround(kDimmest + (255 - kDimmest) * std::sqrt(density)));
}

}  // namespace

Picture grey_picture(const DensityMap& map) {
  Picture picture{map.width, map.height, false, {}};
  picture.bytes.reserve(map.counts.size());
  for (Index y = 0; y < map.height; ++y) {
    for (Index x = 0; x < map.width; ++x) picture.bytes.push_back(grey(map.density(x, y)));
  }
  return picture;
}

Picture picture_of(const std::vector<Colour>& colours, const std::function<DensityMap(const StateWeights&)>& sum) {
  const DensityMap live = sum({});
  Picture greys = grey_picture(live);
  if (colours.empty()) return greys;

  constexpr std::size_t kParts = Colour{}.size();
  Picture picture{live.width, live.height, true, std::vector<std::uint8_t>(kParts * greys.bytes.size())};
  // A part at a time, so that a device needs no more memory than for a grey picture.
  for (std::size_t part = 0; part < kParts; ++part) {
    StateWeights weights(std::bit_ceil(colours.size()));
    std::ranges::transform(colours, weights.begin(), [&](const Colour& colour) { return colour[part]; });
    const DensityMap totals = sum(weights);
    const double ground = colours[0][part];
    for (std::size_t pixel = 0; pixel < greys.bytes.size(); ++pixel) {
      const double mean =
          static_cast<double>(totals.counts[pixel]) / std::max(static_cast<double>(live.counts[pixel]), 1.0);
      picture.bytes[kParts * pixel + part] =
          static_cast<std::uint8_t>(std::lround(ground + (mean - ground) * greys.bytes[pixel] / 255));
    }
  }
  return picture;
}

}  // namespace halocell::io
