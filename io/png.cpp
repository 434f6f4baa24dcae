#include "io/png.hpp"

#include <png.h>

#include <cmath>

#include "base/atomic_file.hpp"
#include "base/error.hpp"

namespace halocell {
namespace {

/// Most grids are nearly empty, so the scale is a square root, and a single live cell is already visible.
png_byte grey(double density) {
  constexpr double kDimmest = 40;
  return density == 0 ? 0 : static_cast<png_byte>(std::lround(kDimmest + (255 - kDimmest) * std::sqrt(density)));
}

}  // namespace

void write_png(const std::filesystem::path& path, const DensityMap& map) {
  std::vector<png_byte> pixels;
  pixels.reserve(map.counts.size());
  for (Index y = 0; y < map.height; ++y) {
    for (Index x = 0; x < map.width; ++x) pixels.push_back(grey(map.density(x, y)));
  }
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(map.width);
  image.height = static_cast<png_uint_32>(map.height);
  image.format = PNG_FORMAT_GRAY;
  png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(length, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &length, 0, pixels.data(), 0, nullptr) == 0) {
    throw Failure("cannot encode {}: {}", path.string(), image.message);
  }
  write_file(path, {bytes.data(), length});
}

}  // namespace halocell
