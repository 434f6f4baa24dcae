#include "io/rasters/geotiff_tags.hpp"

#include <cmath>

#include "base/error.hpp"
#include "io/rasters/geo_keys.hpp"

namespace halocell::io {
namespace {

constexpr std::uint16_t kPixelIsArea = 1;
constexpr std::uint16_t kPixelIsPoint = 2;

/// After a header of four numbers, each key has four: its own, the tag of its values, their count and their place.
GeoKeys read_keys(const TiffFile& file) {
  constexpr std::size_t kMaxKeys = 256;
  const std::span<const std::uint16_t> directory = file.shorts(TiffTag::kKeyDirectory);
  const std::span<const double> doubles = file.doubles(TiffTag::kKeyDoubles);
  const std::string texts = file.text(TiffTag::kKeyTexts);
  GeoKeys keys;
  if (directory.size() > 4 && directory[2] != 0) keys.values[GeoKeys::kRevision] = directory[2];
  for (std::size_t i = 1; 4 * i + 4 <= directory.size() && i <= directory[3] && i <= kMaxKeys; ++i) {
    const std::uint16_t key = directory[4 * i];
    const auto tag = static_cast<TiffTag>(directory[4 * i + 1]);
    const std::size_t count = directory[4 * i + 2];
    const std::uint16_t place = directory[4 * i + 3];
    if (key == 0) continue;
    if (directory[4 * i + 1] == 0) {
      keys.values[key] = place;
    } else if (tag == TiffTag::kKeyDoubles && place + count <= doubles.size()) {
      keys.values[key] = std::vector(doubles.data() + place, doubles.data() + place + count);
    } else if (tag == TiffTag::kKeyTexts && place <= texts.size()) {
      const std::string text = texts.substr(place, count);
      keys.values[key] = text.substr(0, text.size() - (text.ends_with('|') ? 1 : 0));
    } else if (tag != TiffTag::kKeyDirectory) {
      throw InputError("its coordinate system is damaged, at GeoTIFF's key {}", key);
    }
  }
  return keys;
}

void write_keys(const TiffFile& file, GeoKeys keys) {
  const auto revision = static_cast<std::uint16_t>(keys.code(GeoKeys::kRevision));
  keys.values.erase(GeoKeys::kRevision);
  std::vector<std::uint16_t> directory{1, 1, revision, static_cast<std::uint16_t>(keys.values.size())};
  std::vector<double> doubles;
  std::string texts;
  for (const auto& [key, value] : keys.values) {
    const auto add = [&](TiffTag tag, std::size_t count, std::size_t place) {
      if (count + place > UINT16_MAX) throw InputError("the coordinate system's description is too long for GeoTIFF");
      for (const auto number : {static_cast<std::size_t>(tag), count, place})
        directory.push_back(static_cast<std::uint16_t>(number));
    };
    directory.push_back(key);
    if (const auto* numbers = std::get_if<std::vector<double>>(&value)) {
      add(TiffTag::kKeyDoubles, numbers->size(), doubles.size());
      doubles.insert(doubles.end(), numbers->begin(), numbers->end());
    } else if (const auto* text = std::get_if<std::string>(&value)) {
      add(TiffTag::kKeyTexts, text->size() + 1, texts.size());
      texts += *text + '|';
    } else {
      directory.insert(directory.end(), {0, 1, std::get<std::uint16_t>(value)});
    }
  }
  file.set(TiffTag::kKeyDirectory, directory);
  file.set(TiffTag::kKeyDoubles, doubles);
  file.set(TiffTag::kKeyTexts, texts);
}

}  // namespace

std::optional<Georeference> read_georeference(const TiffFile& file) {
  const std::span<const double> scale = file.doubles(TiffTag::kPixelScale);
  const std::span<const double> tie = file.doubles(TiffTag::kTiePoints);
  const std::span<const double> matrix = file.doubles(TiffTag::kTransformation);
  Georeference placed;
  auto& t = placed.transform;
  if (scale.size() >= 2 && tie.size() >= 6 && scale[0] != 0 && scale[1] != 0) {
    const double down = -std::abs(scale[1]);  // As GDAL takes it, whatever the sign.
    t = {tie[3] - tie[0] * scale[0], scale[0], 0, tie[4] - tie[1] * down, 0, down};
  } else if (matrix.size() == 16) {
    t = {matrix[3], matrix[0], matrix[1], matrix[7], matrix[4], matrix[5]};
  } else {
    return std::nullopt;
  }
  GeoKeys keys = read_keys(file);
  if (keys.code(GeoKeys::kRasterType) == kPixelIsPoint) {
    for (const int row : {0, 3}) t[row] -= (t[row + 1] + t[row + 2]) / 2;
  }
  if (!std::ranges::all_of(t, [](double term) { return std::isfinite(term); }))
    throw InputError("its georeference is damaged");
  keys.values.erase(GeoKeys::kRasterType);
  placed.system = keys.text();
  return placed;
}

void write_georeference(const TiffFile& file, const Georeference& georeference) {
  const auto& t = georeference.transform;
  if (t[2] == 0 && t[4] == 0 && t[1] > 0 && t[5] < 0) {
    file.set(TiffTag::kPixelScale, std::vector<double>{t[1], -t[5], 0});
    file.set(TiffTag::kTiePoints, std::vector<double>{0, 0, 0, t[0], t[3], 0});
  } else {
    file.set(TiffTag::kTransformation,
             std::vector<double>{t[1], t[2], 0, t[0], t[4], t[5], 0, t[3], 0, 0, 0, 0, 0, 0, 0, 1});
  }
  GeoKeys keys = GeoKeys::from_text(georeference.system);
  if (keys.values.empty()) return;
  keys.values[GeoKeys::kRasterType] = kPixelIsArea;
  write_keys(file, std::move(keys));
}

}  // namespace halocell::io
