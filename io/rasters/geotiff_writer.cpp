#include "io/rasters/geotiff_writer.hpp"

#include <fcntl.h>

#include "base/atomic_file.hpp"
#include "base/sourced.hpp"
#include "base/text.hpp"
#include "io/rasters/geotiff_tags.hpp"
#include "io/rasters/value_coding.hpp"
#include "plan/tile.hpp"

namespace halocell::io {
namespace {

struct TiffLayout {
  Point size;
  FieldType type;
  Index bands;

  Index strip_rows() const { return std::clamp<Index>((Index{1} << 16) / size[kX], 1, size[kY]); }
  /// Deflate may add a little, and each strip has its entries.
  bool is_big() const {
    const double strips = real(ceil_div(size[kY], strip_rows())) * real(size[kZ] * bands);
    return real(size[kX]) * real(size[kY]) * real(size[kZ] * bands * type.bytes) + 1000 * strips > 4e9;
  }
};

void describe_page(const TiffFile& file, const TiffLayout& layout) {
  const bool is_real = layout.type.kind == FieldType::kReal;
  const bool is_signed = layout.type.kind == FieldType::kSigned;
  file.set(TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(layout.size[kX]));
  file.set(TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(layout.size[kY]));
  file.set(TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(layout.strip_rows()));
  file.set(TIFFTAG_SAMPLESPERPIXEL, static_cast<int>(layout.bands));
  file.set(TIFFTAG_BITSPERSAMPLE, 8 * layout.type.bytes);
  file.set(TIFFTAG_SAMPLEFORMAT, is_real ? SAMPLEFORMAT_IEEEFP : is_signed ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT);
  file.set(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  file.set(TIFFTAG_PLANARCONFIG, layout.bands > 1 ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
  file.set(TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  file.set(TIFFTAG_ZIPQUALITY, 1);
  file.set(TIFFTAG_SOFTWARE, "halocell");
  const std::vector<std::uint16_t> extra(layout.bands - 1, EXTRASAMPLE_UNSPECIFIED);
  if (!extra.empty()) file.set(TIFFTAG_EXTRASAMPLES, static_cast<int>(extra.size()), extra.data());
  if (is_real) file.set(TiffTag::kNoData, std::string("nan"));
}

/// GDAL undoes the escapes twice.
std::string band_names(const std::vector<std::string>& bands) {
  std::string items;
  for (std::size_t band = 0; band < bands.size(); ++band) {
    items += fmt::format("  <Item name=\"DESCRIPTION\" sample=\"{}\" role=\"description\">{}</Item>\n", band,
                         escaped(escaped(bands[band])));
  }
  return "<GDALMetadata>\n" + items + "</GDALMetadata>";
}

void write_strips(const TiffFile& file, const TiffLayout& layout, const Box& box, Index band, std::span<char> bytes) {
  const Index row_bytes = layout.size[kX] * layout.type.bytes;
  for (Index y = box.low[kY]; y < box.high[kY]; y += layout.strip_rows()) {
    const std::uint32_t strip =
        TIFFComputeStrip(file.get(), static_cast<std::uint32_t>(y), static_cast<std::uint16_t>(band));
    const Index rows = std::min(layout.strip_rows(), box.high[kY] - y);
    TiffFile::check(TIFFWriteEncodedStrip(file.get(), strip, &bytes[(y - box.low[kY]) * row_bytes], rows * row_bytes) >
                    0);
  }
}

}  // namespace

void check_geotiff_holds(const std::filesystem::path& path, const Point& size, Index bands) {
  if (size[kX] > Index{1} << 24 || size[kY] > INT32_MAX || size[kZ] > UINT16_MAX || bands > UINT16_MAX) {
    throw InputError("{} is past a TIFF's limits: 2^24 columns, 2^31 rows, 65535 slices and 65535 bands",
                     path.string());
  }
  if (std::error_code missing; std::filesystem::is_other(path, missing))
    throw InputError("cannot write {}: a TIFF must be an ordinary file, not a pipe or device", path.string());
}

void write_geotiff(const std::filesystem::path& path, const Point& size, const FieldType& type,
                   const std::vector<std::string>& bands, const std::optional<Georeference>& georeference,
                   const BandSource& source) {
  const TiffLayout layout{size, type, std::ssize(bands)};
  check_geotiff_holds(path, size, layout.bands);
  AtomicFile aside(path);
  const auto writing = [&](const auto& work) { return with_origin("cannot write " + path.string(), work); };
  std::optional<TiffFile> file(writing([&] {
    return TiffFile(Descriptor(::fcntl(aside.descriptor(), F_DUPFD_CLOEXEC, 0)), layout.is_big() ? "w8" : "w");
  }));
  const Index box_rows = std::max(round_down(kBandSourceCells / size[kX], layout.strip_rows()), layout.strip_rows());
  std::vector<double> values;
  std::vector<char> bytes;
  for (Index z = 0; z < size[kZ]; ++z) {
    writing([&] {
      describe_page(*file, layout);
      file->set(TiffTag::kMetadata, band_names(bands));
      if (georeference) write_georeference(*file, *georeference);
    });
    for_each_piece(Box::of_size(size).slice(z), {size[kX], box_rows, 1}, [&](const Box& box) {
      values.resize(box.cells());
      bytes.resize(values.size() * type.bytes);
      for (Index band = 0; band < layout.bands; ++band) {
        source(box, band, values);
        encode_values(values, type, bytes.data(), type.bytes);
        writing([&] { write_strips(*file, layout, box, band, bytes); });
      }
    });
    writing([&] { TiffFile::check(TIFFWriteDirectory(file->get()) == 1); });
  }
  file.reset();
  aside.commit();
}

}  // namespace halocell::io
