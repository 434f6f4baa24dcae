// A TIFF's pages and bands as the frames or slices of a raster.

#include <regex>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/rasters/formats.hpp"
#include "io/rasters/geotiff_tags.hpp"
#include "io/rasters/tiff_page.hpp"
#include "io/rasters/value_coding.hpp"
#include "io/rasters/world_file.hpp"

namespace halocell::io {
namespace {

/// One sample of each pixel of a page.
struct TiffBand {
  toff_t page = 0;
  Index sample = 0;
  ValueCoding coding;
  std::string name = {};
  /// Where either of these is 0, there is no data: a sample of the same page, and another page.
  std::optional<Index> alpha = {};
  toff_t mask_page = 0;
};

template <class Number>
Number number_in_tag(const std::string& text) {
  // The decimal mark is that of the writer's locale.
  const std::string spelling = replaced(trimmed(text), ",", ".");
  if (const std::optional<Number> number = parse_number<Number>(spelling)) return *number;
  if (spelling.find("#QNAN") != std::string::npos || spelling.find("#IND") != std::string::npos) return NAN;
  throw InputError("its no-data value, scale or offset is {}, which is not a number", in_quotes(text));
}

/// GDAL lists a band's name, scale and offset as <Item sample="0" role="scale">0.1</Item>.
void read_metadata(const std::string& xml, std::span<TiffBand> bands) {
  const std::regex item_of_band(R"re(<Item name="\w{1,20}" sample="(\d{1,5})" role="(\w{1,20})">([^<]{0,200})<)re");
  for (std::sregex_iterator item(xml.begin(), xml.end(), item_of_band), end; item != end; ++item) {
    const std::size_t sample = std::stoul(item->str(1));
    if (sample >= bands.size()) continue;
    if (item->str(2) == "description") bands[sample].name = item->str(3);
    if (item->str(2) == "scale") bands[sample].coding.scale = number_in_tag<double>(item->str(3));
    if (item->str(2) == "offset") bands[sample].coding.offset = number_in_tag<double>(item->str(3));
  }
}

std::vector<TiffBand> bands_of_page(const TiffFile& file, const TiffSamples& samples) {
  ValueCoding coding{samples.type};
  if (const std::string mark = file.text(TiffTag::kNoData); !mark.empty())
    coding.missing = {number_in_tag<long double>(mark)};
  std::vector<TiffBand> bands;
  bands.reserve(samples.size[kZ]);
  for (Index sample = 0; sample < samples.size[kZ]; ++sample)
    bands.push_back({TIFFCurrentDirOffset(file.get()), sample, coding});
  read_metadata(file.text(TiffTag::kMetadata), bands);
  std::uint16_t extras = 0;
  const std::uint16_t* kinds = nullptr;
  if (TIFFGetField(file.get(), TIFFTAG_EXTRASAMPLES, &extras, &kinds) == 1 && extras > 0 && bands.size() > 1 &&
      kinds[extras - 1] != EXTRASAMPLE_UNSPECIFIED) {
    bands.pop_back();
    for (TiffBand& band : bands) band.alpha = std::ssize(bands);
  }
  return bands;
}

/// Of every page but for overviews and masks, from the current one on.
std::vector<TiffBand> bands_of_file(const TiffFile& file) {
  constexpr std::size_t kMaxBands = 1 << 17;
  const TiffSamples first(file);
  std::vector<TiffBand> bands = bands_of_page(file, first);
  std::size_t last_page = 0;
  while (TIFFLastDirectory(file.get()) == 0) {
    TiffFile::check(TIFFReadDirectory(file.get()) == 1);
    const auto kind = file.number<std::uint32_t>(TIFFTAG_SUBFILETYPE);
    if ((kind & FILETYPE_REDUCEDIMAGE) != 0) continue;
    const TiffSamples samples(file);
    if ((kind & FILETYPE_MASK) != 0) {
      TiffFile::check(samples.size[kX] == first.size[kX] && samples.size[kY] == first.size[kY]);
      for (TiffBand& band : std::span(bands).subspan(last_page)) band.mask_page = TIFFCurrentDirOffset(file.get());
      continue;
    }
    if (samples != first) throw InputError("its pages differ in size or in their kind of number");
    last_page = bands.size();
    std::ranges::move(bands_of_page(file, samples), std::back_inserter(bands));
    if (bands.size() > kMaxBands) throw InputError("it is past the limit of {} bands in all", kMaxBands);
  }
  return bands;
}

TiffBand band_named(const std::vector<TiffBand>& bands, const std::string& name) {
  const std::optional<Index> number = parse_integer(name);
  if (number && *number >= 1 && *number <= std::ssize(bands)) return bands[*number - 1];
  if (!number && std::ranges::count(bands, name, &TiffBand::name) == 1)
    return *std::ranges::find(bands, name, &TiffBand::name);
  throw InputError("{} is not one of its {}, which are numbered from 1", in_quotes(name),
                   counted(std::ssize(bands), "band"));
}

class TiffRaster final : public Raster {
 public:
  TiffRaster(std::filesystem::path path, const std::string& part, int dimensions) : path_(std::move(path)) {
    const TiffFile file = open_tiff(path_);
    shape_ = {.size = TiffSamples(file).size, .georeference = read_georeference(file)};
    if (!shape_.georeference) shape_.georeference = read_world_file(path_);
    bands_ = bands_of_file(file);
    if (!part.empty()) bands_ = {band_named(bands_, part)};
    shape_.size[kZ] = 1;
    (dimensions == kAxes ? shape_.size[kZ] : shape_.frames) = std::ssize(bands_);
    shape_.type = bands_.front().coding.value_type();
    for (const TiffBand& band : bands_) {
      if (band.coding.value_type() != shape_.type) shape_.type = {FieldType::kReal, 8};
      if (dimensions != kAxes) shape_.band_names.push_back(band.name);
    }
    turned_to(bands_.front().page, numbers_);
  }

  const RasterShape& shape() const override { return shape_; }

  void read(const Box& box, Index frame, std::span<double> values) const override {
    const Index slice_cells = box.extent(kX) * box.extent(kY);
    std::span<const TiffBand> bands = std::span(bands_).subspan(frame + box.low[kZ], box.extent(kZ));
    while (!bands.empty()) {
      const Index count =
          std::ranges::find_if(bands, [&](const TiffBand& band) { return band.page != bands[0].page; }) - bands.begin();
      read_page(box, bands.first(count), values.first(count * slice_cells));
      bands = bands.subspan(count);
      values = values.subspan(count * slice_cells);
    }
  }

 private:
  TiffPage& turned_to(toff_t directory, std::optional<TiffPage>& reader) const {
    if (!reader || reader->directory() != directory) reader.emplace(path_, directory);
    return *reader;
  }

  void read_page(Box box, std::span<const TiffBand> bands, std::span<double> values) const {
    const TiffBand& band = bands.front();
    box.low[kZ] = band.sample;
    box.high[kZ] = band.sample + std::ssize(bands);
    turned_to(band.page, numbers_).read(box, [&](const Point& first, Index count, const char* bytes) {
      const ValueCoding& coding = bands[first[kZ] - band.sample].coding;
      const std::span<double> row = values.subspan(box.index_of(first), count);
      if (bytes != nullptr) return coding.decode(bytes, coding.stored.bytes, row);
      std::ranges::fill(row, coding.missing.empty() ? coding.offset : NAN);
    });
    if (band.alpha) hide(turned_to(band.page, alpha_), *band.alpha, box, values);
    if (band.mask_page != 0) hide(turned_to(band.mask_page, mask_), 0, box, values);
  }

  static void hide(TiffPage& page, Index sample, const Box& box, std::span<double> values) {
    const ValueCoding coding{page.type()};
    std::vector<double> opacity;
    page.read(box.slice(sample), [&](const Point& first, Index count, const char* bytes) {
      opacity.assign(count, 0);
      if (bytes != nullptr) coding.decode(bytes, coding.stored.bytes, opacity);
      for (Index i = 0; i < count; ++i) {
        for (Index z = box.low[kZ]; opacity[i] == 0 && z < box.high[kZ]; ++z)
          values[box.index_of({first[kX] + i, first[kY], z})] = NAN;
      }
    });
  }

  std::filesystem::path path_;
  std::vector<TiffBand> bands_;
  RasterShape shape_;
  mutable std::optional<TiffPage> numbers_;
  mutable std::optional<TiffPage> alpha_;
  mutable std::optional<TiffPage> mask_;
};

}  // namespace

std::unique_ptr<Raster> open_tiff_raster(const std::filesystem::path& path, const std::string& part, int dimensions) {
  return std::make_unique<TiffRaster>(path, part, dimensions);
}

}  // namespace halocell::io
