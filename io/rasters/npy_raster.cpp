#include <fmt/ranges.h>

#include "base/text.hpp"
#include "io/arrays/npy_file.hpp"
#include "io/rasters/formats.hpp"
#include "io/rasters/value_coding.hpp"

namespace halocell::io {
namespace {

NpyFile::Column column_named(const NpyFile& file, const std::string& name) {
  if (!file.is_structured() && !name.empty())
    file.fail(fmt::format("it is a plain array, with no field {}", in_quotes(name)));
  std::vector<std::string> names;
  for (const NpyFile::Column& column : file.columns()) {
    names.push_back(in_quotes(column.field.name));
    if (column.field.name != name && !(name.empty() && file.columns().size() == 1)) continue;
    if (column.field.elements() > 1) file.fail(fmt::format("its field {} has several numbers in a cell", names.back()));
    return column;
  }
  file.fail(fmt::format("name one of its fields after a colon: {}", fmt::join(names, ", ")));
}

class NpyRaster final : public Raster {
 public:
  NpyRaster(const std::filesystem::path& path, const std::string& part, std::size_t dimensions)
      : name_(path.string()), file_(path) {
    const NpyFile::Column column = column_named(file_, part);
    coding_ = {.stored = column.field.type, .big_endian = column.swapped};
    column_offset_ = column.offset_bytes;
    file_.squeeze(dimensions);
    const std::vector<Index>& sides = file_.shape();
    if (sides.size() > dimensions + 1) {
      file_.fail(fmt::format("the array's shape is ({}), and a grid of {} takes one more at most, for frames",
                             fmt::join(sides, ", "), counted(static_cast<Index>(dimensions), "dimension")));
    }
    const bool has_frames = sides.size() > dimensions;
    sheet_ = file_.sheet(std::min(sides.size(), dimensions), has_frames ? 1 : 0);
    shape_ = {.size = sheet_.size, .frames = has_frames ? sides.front() : 1, .type = coding_.value_type()};
  }

  const RasterShape& shape() const override { return shape_; }

  void read(const Box& box, Index frame, std::span<double> values) const override {
    if (box.empty()) return;
    NpyFile::Sheet sheet = sheet_;
    Index offset = column_offset_;
    if (file_.by_columns()) {  // Frames run fastest.
      offset += frame * sheet.item_bytes;
      sheet.item_bytes *= shape_.frames;
    } else {
      sheet.offset_bytes += frame * Box::of_size(sheet.size).cells() * sheet.item_bytes;
    }
    const int along = file_.line_axis(sheet);
    std::vector<double> line(box.extent(along));
    file_.for_each_line(sheet, box, [&](Point cell, const char* items) {
      with_origin(name_, [&] { coding_.decode(items + offset, sheet.item_bytes, line); });
      for (const double value : line) {
        values[box.index_of(cell)] = value;
        ++cell[along];
      }
    });
  }

 private:
  std::string name_;
  NpyFile file_;
  NpyFile::Sheet sheet_;
  ValueCoding coding_;
  Index column_offset_ = 0;
  RasterShape shape_;
};

}  // namespace

std::unique_ptr<Raster> open_npy_raster(const std::filesystem::path& path, const std::string& part, int dimensions) {
  return std::make_unique<NpyRaster>(path, part, dimensions);
}

}  // namespace halocell::io
