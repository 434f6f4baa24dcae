#include "base/file_kind.hpp"
#include "base/text.hpp"
#include "io/arrays/npy.hpp"
#include "io/checkpoint/checkpoint_pattern.hpp"
#include "io/pattern.hpp"
#include "io/patterns/text_format.hpp"
#include "io/rasters/raster_pattern.hpp"

namespace halocell::io {

std::unique_ptr<Pattern> open_pattern(const std::filesystem::path& path, const Rule* rule) {
  if (is_image(path.native()) || !raster_part(path.native()).empty()) return open_raster_pattern(path.native(), rule);
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) throw InputError("cannot read {}: {}", path.string(), error.message());
  if (!std::filesystem::is_regular_file(status)) {
    throw InputError("cannot read {}: the input must be an ordinary file, not a folder, pipe or device", path.string());
  }

  const std::string start = first_bytes(path);
  if (start.starts_with("PK\3\4")) {
    throw InputError("{} is a zip or .npz archive: unpack it, and give the pattern or array within", path.string());
  }
  const FieldRule* fields = rule != nullptr ? as_field_rule(*rule) : nullptr;
  if (start.starts_with(kNpyMagic)) return fields != nullptr ? open_field_npy(path, *fields) : open_npy(path, rule);
  if (start.starts_with(kHdf5Magic)) return std::make_unique<CheckpointPattern>(path);
  // With these names, a file is a damaged one of the two, and their readers say so.
  const std::string extension = pattern_extension(path);
  if (extension == ".npy") return open_npy(path);
  if (extension == ".h5" || lower_case(path.string()).ends_with(".h5.previous")) {
    return std::make_unique<CheckpointPattern>(path);
  }
  return open_text_pattern(path);
}

}  // namespace halocell::io
