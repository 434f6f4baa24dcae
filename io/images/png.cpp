#include "io/images/png.hpp"

#include <png.h>

#include "base/atomic_file.hpp"
#include "base/error.hpp"

namespace halocell::io {
void write_png(const std::filesystem::path& path, const Picture& picture) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(picture.width);
  image.height = static_cast<png_uint_32>(picture.height);
  image.format = picture.coloured ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY;
  png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(length, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &length, 0, picture.bytes.data(), 0, nullptr) == 0) {
    throw Failure("cannot encode {}: {}", path.string(), image.message);
  }
  write_file(path, {bytes.data(), length});
}

}  // namespace halocell::io
