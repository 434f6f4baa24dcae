#include "io/images/colour_map.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "rules/golly/colours.hpp"

namespace halocell::io {
namespace {

using Stop = std::array<double, 3>;

/// Nine stops of viridis, by Nathaniel Smith and Stefan van der Walt (CC0).
constexpr std::array<Stop, 9> kRising{{{68, 1, 84},
                                       {71, 45, 123},
                                       {59, 82, 139},
                                       {44, 114, 142},
                                       {33, 145, 140},
                                       {40, 174, 128},
                                       {94, 201, 98},
                                       {173, 220, 48},
                                       {253, 231, 37}}};
constexpr std::array<Stop, 5> kEven{{{20, 60, 150}, {110, 165, 215}, {250, 250, 250}, {235, 135, 100}, {160, 20, 35}}};
constexpr Stop kUndefined{255, 0, 255};

ValueRange range_of(const std::vector<double>& values) {
  ValueRange range{std::numeric_limits<double>::max(), std::numeric_limits<double>::lowest()};
  for (const double value : values) range = {std::fmin(range.low, value), std::fmax(range.high, value)};
  const double greatest = std::max(-range.low, range.high);
  return range.low < 0 && range.high > 0 ? ValueRange{-greatest, greatest} : range;
}

Stop colour_at(double share, std::span<const Stop> stops) {
  const double place = std::clamp(share, 0.0, 1.0) * static_cast<double>(stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  Stop colour;
  for (std::size_t i = 0; i < colour.size(); ++i)
    colour[i] = std::lerp(stops[below][i], stops[below + 1][i], place - static_cast<double>(below));
  return colour;
}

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

Picture picture_of(const Rule& rule, const std::function<DensityMap(const StateWeights&)>& sum) {
  const DensityMap live = sum({});
  Picture greys = grey_picture(live);
  std::vector<Colour> colours = rule.colours();
  if (colours.empty() && rule.states() == 2) return greys;
  if (colours.empty()) colours = rules::default_colours(rule.states());

  constexpr std::size_t kParts = Colour{}.size();
  Picture picture{live.width, live.height, true, std::vector<std::uint8_t>(kParts * greys.bytes.size())};
  // A part at a time, so that a device needs no more memory than for a grey picture.
  for (std::size_t part = 0; part < kParts; ++part) {
    StateWeights weights(std::size_t{1} << rule.planes());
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

Picture coloured(const ValueMap& map, const std::optional<ValueRange>& range) {
  const auto [low, high] = range ? *range : range_of(map.values);
  const std::span<const Stop> stops = low < 0 && low == -high ? std::span<const Stop>(kEven) : kRising;
  // Halves, so that the widest range does not overflow.
  const double width = high / 2 - low / 2;
  Picture picture{map.width, map.height, true, {}};
  picture.bytes.reserve(3 * map.values.size());
  for (const double value : map.values) {
    const Stop colour =
        std::isnan(value) ? kUndefined : colour_at(width > 0 ? (value / 2 - low / 2) / width : 0, stops);
    for (const double part : colour) picture.bytes.push_back(static_cast<std::uint8_t>(std::lround(part)));
  }
  return picture;
}

}  // namespace halocell::io
