#include "io/rasters/raster.hpp"

#include <unistd.h>

#include "base/error.hpp"
#include "base/file_kind.hpp"
#include "base/text.hpp"
#include "io/arrays/npy.hpp"
#include "io/rasters/formats.hpp"

namespace halocell::io {

std::filesystem::path raster_file(std::string_view source) {
  std::error_code missing;
  const std::size_t colon = source.rfind(':');
  if (colon == std::string_view::npos || std::filesystem::exists(source, missing)) return source;
  const std::filesystem::path file = source.substr(0, colon);
  const bool is_part = source.find('/', colon) == std::string_view::npos && file.has_extension();
  return is_part || std::filesystem::is_regular_file(file, missing) ? file : source;
}

std::string raster_part(std::string_view source) {
  return std::string(source.substr(std::min(raster_file(source).native().size() + 1, source.size())));
}

std::unique_ptr<Raster> open_raster(std::string_view source, int dimensions) {
  const std::filesystem::path path = raster_file(source);
  const std::string part = raster_part(source);
  if (::access(path.c_str(), R_OK) != 0) throw InputError("cannot read {}: {}", path.string(), error_text(errno));
  if (!std::filesystem::is_regular_file(path))
    throw InputError("cannot read {}: a raster must be an ordinary file, not a folder, pipe or device", path.string());
  const std::string start = first_bytes(path);
  if (start.starts_with(kNpyMagic)) return open_npy_raster(path, part, dimensions);
  throw InputError("{} is not a .npy array", path.string());
}

}  // namespace halocell::io
