#include <fmt/format.h>

#include <cmath>

#include "io/rasters/geo_keys.hpp"
#include "io/rasters/raster.hpp"

namespace halocell::io {
namespace {

/// The zones of UTM have the same coordinates, so their rasters could pass for one grid. One file may give the zone by
/// its number, and another by its projection.
GeoKeys with_utm_projection(GeoKeys keys) {
  constexpr std::uint16_t kMethodKey = 3075;
  constexpr std::uint16_t kLongitudeKey = 3080;
  const int series = keys.epsg() / 100;
  const int zone = keys.epsg() % 100;
  const bool is_utm = ((series == 326 || series == 327) && zone >= 1 && zone <= 60) ||
                      (series == 269 && zone >= 1 && zone <= 23) || (series == 258 && zone >= 28 && zone <= 38);
  if (!is_utm) return keys;
  keys.values.emplace(kMethodKey, std::uint16_t{1});
  keys.values.emplace(kLongitudeKey, std::vector{6.0 * zone - 183});
  keys.values.emplace(GeoKeys::kFalseNorthing, std::vector{series == 327 ? 1e7 : 0.0});
  return keys;
}

/// Programs describe one system by different keys, so only what both say is compared, and no names are.
std::optional<std::string> system_mismatch(const GeoKeys& a, const GeoKeys& b) {
  if (a.epsg() != 0 && b.epsg() != 0) {
    if (a.epsg() == b.epsg()) return std::nullopt;
    return fmt::format("their coordinate systems are EPSG:{} and EPSG:{}", a.epsg(), b.epsg());
  }
  const auto is_known = [](int code) { return code != 0 && code != GeoKeys::kUserDefined; };
  const auto is_near = [](double p, double q) { return std::abs(p - q) <= 1e-6 * std::max(std::abs(p), 1.0); };
  for (const auto& [key, value] : a.values) {
    if (!b.values.contains(key)) continue;
    const auto* ours = std::get_if<std::vector<double>>(&value);
    const auto* theirs = std::get_if<std::vector<double>>(&b.values.at(key));
    if ((is_known(a.code(key)) && is_known(b.code(key)) && a.code(key) != b.code(key)) ||
        (ours != nullptr && theirs != nullptr && !std::ranges::equal(*ours, *theirs, is_near)))
      return fmt::format("their coordinate systems differ, in GeoTIFF's key {}", key);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> grid_mismatch(const Georeference& a, const Georeference& b, const Point& size) {
  if (auto cause = system_mismatch(with_utm_projection(GeoKeys::from_text(a.system)),
                                   with_utm_projection(GeoKeys::from_text(b.system))))
    return cause;
  const auto& s = a.transform;
  const auto& t = b.transform;
  const double tolerance = std::min(std::hypot(s[1], s[4]), std::hypot(s[2], s[5])) / 100;
  const auto parts = [&](int term, Index cells) {
    return std::hypot(s[term] - t[term], s[term + 3] - t[term + 3]) * real(cells) > tolerance;
  };
  if (parts(1, size[kX]) || parts(2, size[kY])) {
    if (s[2] != t[2] || s[4] != t[4]) return "they are turned by different angles";
    return fmt::format("their cells are {:.10g} x {:.10g} and {:.10g} x {:.10g}", s[1], s[5], t[1], t[5]);
  }
  if (!parts(0, 1)) return std::nullopt;
  return fmt::format("their corners lie at ({:.12g}, {:.12g}) and ({:.12g}, {:.12g})", s[0], s[3], t[0], t[3]);
}

}  // namespace halocell::io
