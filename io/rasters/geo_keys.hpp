// A coordinate system as GeoTIFF describes one, and as the text of Georeference::system.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace halocell::io {

struct GeoKeys {
  enum Key : std::uint16_t {
    /// No key: the minor revision of the standard, if it is not 0.
    kRevision = 0,
    kModel = 1024,
    kRasterType = 1025,
    kGeographicSystem = 2048,
    kProjectedSystem = 3072,
    kProjectedCitation = 3073,
    kFalseEasting = 3082,
    kFalseNorthing = 3083
  };
  enum Code : std::uint16_t { kProjected = 1, kGeographic = 2, kUserDefined = 32767 };

  std::map<std::uint16_t, std::variant<std::uint16_t, std::vector<double>, std::string>> values;

  /// From text(). Any other text gives no keys.
  static GeoKeys from_text(const std::string& text);
  /// JSON, or empty if there are no keys.
  std::string text() const;

  /// 0 if the key is missing or no code.
  int code(std::uint16_t key) const;
  /// The system's number in the EPSG registry, or 0.
  int epsg() const;
};

}  // namespace halocell::io
