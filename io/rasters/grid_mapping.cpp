#include "io/rasters/grid_mapping.hpp"

#include <regex>

#include "base/text.hpp"
#include "io/rasters/geo_keys.hpp"

namespace halocell::io {
namespace {

GeoKeys keys_of_epsg(bool is_projected, std::uint16_t code) {
  GeoKeys keys;
  keys.values.emplace(GeoKeys::kModel, is_projected ? GeoKeys::kProjected : GeoKeys::kGeographic);
  keys.values.emplace(is_projected ? GeoKeys::kProjectedSystem : GeoKeys::kGeographicSystem, code);
  return keys;
}

/// By its number if it ends with one. If not, the text goes whole into a citation, in a form that GDAL and ArcGIS read.
GeoKeys keys_of_wkt(const std::string& wkt) {
  const std::regex ends_with_number(R"re((?:AUTHORITY|ID)\["EPSG", ?"?(\d{1,5})"?\]\s*\]$)re");
  const std::string end = wkt.substr(wkt.size() - std::min<std::size_t>(wkt.size(), 64));
  const bool is_projected = wkt.starts_with("PROJ");
  if (std::smatch match; (is_projected || wkt.starts_with("GEOG")) && std::regex_search(end, match, ends_with_number)) {
    if (const int code = std::stoi(match[1]); code < GeoKeys::kUserDefined)
      return keys_of_epsg(is_projected, static_cast<std::uint16_t>(code));
  }
  constexpr std::size_t kLongestWkt = 30000;
  if (wkt.size() > kLongestWkt) return {};
  GeoKeys keys;
  keys.values.emplace(GeoKeys::kModel, GeoKeys::kUserDefined);
  keys.values.emplace(GeoKeys::kProjectedCitation, "ESRI PE String = " + wkt);
  return keys;
}

/// WGS 84, unless the mapping gives a sphere or an ellipsoid.
GeoKeys keys_of_earth(const std::optional<NetcdfVariable>& mapping) {
  constexpr std::uint16_t kWgs84 = 4326;
  enum Key : std::uint16_t { kDatum = 2050, kAngles = 2054, kEllipsoid = 2056, kMajor, kMinor, kDegree = 9102 };
  const auto number = [&](const char* name) { return mapping ? mapping->number(name).value_or(0) : 0; };
  const double major = number("semi_major_axis") > 0 ? number("semi_major_axis") : number("earth_radius");
  if (!(major > 0)) return keys_of_epsg(false, kWgs84);
  const double flattening = number("inverse_flattening") > 0 ? 1 / number("inverse_flattening") : 0;
  GeoKeys keys = keys_of_epsg(false, GeoKeys::kUserDefined);
  keys.values[kDatum] = keys.values[kEllipsoid] = GeoKeys::kUserDefined;
  keys.values[kAngles] = kDegree;
  keys.values[kMajor] = std::vector{major};
  keys.values[kMinor] =
      std::vector{number("semi_minor_axis") > 0 ? number("semi_minor_axis") : major * (1 - flattening)};
  return keys;
}

/// No keys for a projection that is not among the usual few.
GeoKeys keys_of_projection(const NetcdfVariable& mapping) {
  enum Key : std::uint16_t {
    kProjection = 3074,
    kMethod,
    kLengths,
    kParallel = 3078,
    kSecondParallel,
    kLongitude,
    kLatitude,
    kScale = 3092,
    kPoleLongitude = 3095,
    kMetre = 9001
  };
  enum Method : std::uint16_t {
    kTransverse = 1,
    kMercator = 7,
    kConic,
    kTangentConic,
    kAzimuthal,
    kAlbers,
    kPolar = 15,
    kSinusoidal = 24
  };
  static const std::map<std::string, Method> methods{{"transverse_mercator", kTransverse},
                                                     {"mercator", kMercator},
                                                     {"lambert_conformal_conic", kConic},
                                                     {"lambert_azimuthal_equal_area", kAzimuthal},
                                                     {"albers_conical_equal_area", kAlbers},
                                                     {"polar_stereographic", kPolar},
                                                     {"sinusoidal", kSinusoidal}};
  static const std::vector<std::pair<const char*, std::uint16_t>> parameters{
      {"longitude_of_central_meridian", kLongitude},
      {"longitude_of_projection_origin", kLongitude},
      {"straight_vertical_longitude_from_pole", kPoleLongitude},
      {"latitude_of_projection_origin", kLatitude},
      {"scale_factor_at_central_meridian", kScale},
      {"scale_factor_at_projection_origin", kScale},
      {"false_easting", GeoKeys::kFalseEasting},
      {"false_northing", GeoKeys::kFalseNorthing}};
  const auto method = methods.find(mapping.text("grid_mapping_name"));
  if (method == methods.end()) return {};
  GeoKeys keys = keys_of_earth(mapping);
  keys.values[GeoKeys::kModel] = GeoKeys::kProjected;
  keys.values[GeoKeys::kProjectedSystem] = keys.values[kProjection] = GeoKeys::kUserDefined;
  keys.values[kMethod] = method->second;
  keys.values[kLengths] = kMetre;
  const auto set = [&](std::uint16_t key, long double value) {
    keys.values[key] = std::vector{static_cast<double>(value)};
  };
  for (const auto& [name, key] : parameters) {
    if (const std::optional<double> value = mapping.number(name)) set(key, *value);
  }
  const std::vector<long double> parallels = mapping.numbers("standard_parallel");
  if (parallels.empty() && method->second == kConic) keys.values[kMethod] = kTangentConic;
  if (!parallels.empty()) set(method->second == kPolar ? kLatitude : kParallel, parallels.front());
  if (!parallels.empty() && (method->second == kConic || method->second == kAlbers))
    set(kSecondParallel, parallels.back());
  return keys;
}

}  // namespace

Georeference in_its_system(Georeference placed, const NetcdfVariable& variable, bool is_in_degrees,
                           const std::string& units) {
  const std::optional<NetcdfVariable> mapping = variable.sibling(split(variable.text("grid_mapping"), ":").front());
  std::string wkt;
  for (const char* name : {"crs_wkt", "spatial_ref", "esri_pe_string"})
    wkt = wkt.empty() && mapping ? mapping->text(name) : wkt;
  GeoKeys keys;
  if (!wkt.empty()) {
    keys = keys_of_wkt(wkt);
  } else if (is_in_degrees && (!mapping || !mapping->text("grid_mapping_name").starts_with("rotated"))) {
    keys = keys_of_earth(mapping);
  } else if (mapping) {
    keys = keys_of_projection(*mapping);
  }
  if ((units == "km" || units.starts_with("kilomet")) && !keys.values.empty() &&
      wkt.find("ilomet") == std::string::npos) {
    for (double& term : placed.transform) term *= 1000;
    // Without a text, the false origin is in the coordinates' units too.
    for (const std::uint16_t key : {GeoKeys::kFalseEasting, GeoKeys::kFalseNorthing}) {
      if (keys.values.contains(key)) std::get<std::vector<double>>(keys.values[key]).front() *= 1000;
    }
  }
  placed.system = keys.text();
  return placed;
}

}  // namespace halocell::io
