#include "io/rasters/raster.hpp"

#include <unistd.h>

#include "base/error.hpp"
#include "base/file_kind.hpp"
#include "base/sourced.hpp"
#include "base/text.hpp"
#include "io/arrays/npy.hpp"
#include "io/rasters/formats.hpp"

namespace halocell::io {
namespace {

using RasterOpener = std::unique_ptr<Raster>(const std::filesystem::path&, const std::string&, int);

RasterOpener* image_opener(std::string_view start) {
  using namespace std::string_view_literals;
  const auto starts_with = [&](std::initializer_list<std::string_view> marks) {
    return std::ranges::any_of(marks, [&](std::string_view mark) { return start.starts_with(mark); });
  };
  if (starts_with({"\x89PNG"})) return open_png_raster;
  if (starts_with({"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv})) return open_tiff_raster;
  return starts_with({"CDF\1", "CDF\2", "CDF\5", kHdf5Magic}) ? open_netcdf_raster : nullptr;
}

/// Names the file in a reader's errors. For a grid of one dimension, an image's rows are its frames.
class NamedImage final : public Raster {
 public:
  NamedImage(std::string name, std::unique_ptr<Raster> image, int dimensions)
      : name_(std::move(name)), image_(std::move(image)), shape_(image_->shape()) {
    has_frames_in_rows_ = dimensions == 1 && shape_.size[kY] > 1 && shape_.frames == 1;
    if (has_frames_in_rows_) {
      std::swap(shape_.size[kY], shape_.frames);
      shape_.band_names.clear();
    }
  }

  const RasterShape& shape() const override { return shape_; }

  void read(const Box& box, Index frame, std::span<double> values) const override {
    if (box.empty()) return;
    with_origin(name_, [&] {
      has_frames_in_rows_ ? image_->read(box.shifted({0, frame, 0}), 0, values) : image_->read(box, frame, values);
    });
  }

 private:
  std::string name_;
  std::unique_ptr<Raster> image_;
  RasterShape shape_;
  bool has_frames_in_rows_ = false;
};

}  // namespace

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

bool is_image(std::string_view source) {
  const std::filesystem::path path = raster_file(source);
  const std::string start = first_bytes(path);
  if (!start.starts_with(kHdf5Magic)) return image_opener(start) != nullptr;
  return path.native() != source || lower_case(path.extension().string()).starts_with(".nc");
}

std::unique_ptr<Raster> open_raster(std::string_view source, int dimensions) {
  const std::filesystem::path path = raster_file(source);
  const std::string part = raster_part(source);
  if (::access(path.c_str(), R_OK) != 0) throw InputError("cannot read {}: {}", path.string(), error_text(errno));
  if (!std::filesystem::is_regular_file(path))
    throw InputError("cannot read {}: a raster must be an ordinary file, not a folder, pipe or device", path.string());
  const std::string start = first_bytes(path);
  if (start.starts_with(kNpyMagic)) return open_npy_raster(path, part, dimensions);
  if (RasterOpener* open = image_opener(start)) {
    return std::make_unique<NamedImage>(
        path.string(), with_origin(path.string(), [&] { return open(path, part, dimensions); }), dimensions);
  }
  constexpr std::string_view kRasterKinds = "a raster must be a .npy array, or a PNG, TIFF or NetCDF file";
  with_origin(std::string(kRasterKinds), [&] { check_is_text(start, path.string()); });
  throw InputError("{}: {} is {}", kRasterKinds, path.string(), start.empty() ? "empty" : "none of them");
}

}  // namespace halocell::io
