#include "io/rasters/tiff_page.hpp"

#include <fcntl.h>

#include <bit>
#include <cstring>

#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell::io {
namespace {

constexpr double kMaxWholeStripBytes = 8 << 20;
constexpr double kMaxTiffBlockBytes = 256 << 20;

TiffFile open_tiff_at(const std::filesystem::path& path, toff_t directory, bool mapped) {
  TiffFile file = open_tiff(path, mapped);
  TiffFile::check(TIFFCurrentDirOffset(file.get()) == directory || TIFFSetSubDirectory(file.get(), directory) == 1);
  if (file.number<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR) {
    if (file.number<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_JPEG)
      throw InputError("its pixels are YCbCr colours, and not numbers");
    file.set(TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  }
  return file;
}

/// Its highest bit comes first.
std::uint16_t packed_number(const unsigned char* row, Index first_bit, int bits) {
  unsigned number = 0;
  for (Index bit = first_bit; bit < first_bit + bits; ++bit) number = number << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
  return static_cast<std::uint16_t>(number);
}

}  // namespace

TiffSamples::TiffSamples(const TiffFile& file)
    : size{file.number<std::uint32_t>(TIFFTAG_IMAGEWIDTH), file.number<std::uint32_t>(TIFFTAG_IMAGELENGTH),
           file.number<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1)},
      bits(file.number<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1)) {
  const auto format = file.number<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  const bool is_whole_bytes = bits >= 8 && bits <= 64 && std::has_single_bit(static_cast<unsigned>(bits));
  type = {FieldType::kUnsigned, (bits + 7) / 8};
  if (format == SAMPLEFORMAT_INT && is_whole_bytes) {
    type.kind = FieldType::kSigned;
  } else if (format == SAMPLEFORMAT_IEEEFP && is_whole_bytes && bits > 8) {
    type.kind = FieldType::kReal;
  } else if ((format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_VOID) || bits < 1 ||
             (bits > 16 && !is_whole_bytes)) {
    throw InputError("its numbers have {} bits and TIFF's format {}, and are no usual integers or floats", bits,
                     format);
  }
  TiffFile::check(std::ranges::min(size) > 0);
  if (file.number<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1) != 1)
    throw InputError("its pages have a depth: save the slices as pages or bands");
}

TiffFile open_tiff(const std::filesystem::path& path, bool mapped) {
  return {Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC)), mapped ? "r" : "rm"};
}

TiffPage::TiffPage(const std::filesystem::path& path, toff_t directory)
    : directory_(directory), file_(open_tiff_at(path, directory, false)), samples_(file_) {
  is_planar_ = file_.number<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const bool is_tiled = TIFFIsTiled(file_.get()) != 0;
  strip_rows_ = std::min<Index>(file_.number<std::uint32_t>(TIFFTAG_ROWSPERSTRIP, UINT32_MAX), samples_.size[kY]);
  block_size_ = is_tiled ? Point{file_.number<std::uint32_t>(TIFFTAG_TILEWIDTH),
                                 file_.number<std::uint32_t>(TIFFTAG_TILELENGTH), 1}
                         : Point{samples_.size[kX], strip_rows_, 1};
  TiffFile::check(std::ranges::min(block_size_) > 0);
  const Index row_samples = block_size_[kX] * (is_planar_ ? 1 : samples_.size[kZ]);
  row_bytes_ = ceil_div(row_samples * samples_.bits, 8);
  TiffFile::check(row_bytes_ == (is_tiled ? TIFFTileRowSize(file_.get()) : TIFFScanlineSize(file_.get())));
  const auto block_bytes = [&] { return real(row_samples * samples_.type.bytes) * real(block_size_[kY]); };
  by_rows_ = !is_tiled && block_bytes() > kMaxWholeStripBytes;
  if (by_rows_) {
    block_size_[kY] = 1;
    // Unless the file is mapped, libtiff copies a whole strip into memory.
    file_ = open_tiff_at(path, directory, true);
  }
  if (block_bytes() > kMaxTiffBlockBytes) {
    throw InputError("each of its {} has {}, which is past the limit of {}", is_tiled ? "tiles" : "rows",
                     format_bytes(block_bytes()), format_bytes(kMaxTiffBlockBytes));
  }
  packed_.reset(new unsigned char[row_bytes_ * block_size_[kY]]);
}

void TiffPage::read(const Box& box, const RowSink& sink) {
  const Index bytes = samples_.type.bytes;
  const Point step{block_size_[kX], block_size_[kY], is_planar_ ? 1 : box.extent(kZ)};
  const Box blocks{{box.low[kX] / step[kX], box.low[kY] / step[kY], 0},
                   {ceil_div(box.high[kX], step[kX]), ceil_div(box.high[kY], step[kY]), box.extent(kZ) / step[kZ]}};
  for_each_point(blocks, [&](const Point& number) {
    const Point corner{number[kX] * step[kX], number[kY] * step[kY], box.low[kZ] + number[kZ]};
    const Box block = Box{corner, corner + step}.intersection(Box::of_size(samples_.size));
    const Box rows{{0, block.low[kY], block.low[kZ]}, {1, block.high[kY], block.high[kZ]}};
    if (std::exchange(kept_rows_, rows) != rows) kept_.clear();
    if (!kept_.contains(corner[kX])) kept_.emplace(corner[kX], decode(block));
    const std::vector<char>& numbers = kept_.at(corner[kX]);
    const Box wanted = block.intersection(box);
    for_each_row(wanted, [&](Index y, Index z) {
      const Point first{wanted.low[kX], y, z};
      sink(first, wanted.extent(kX), numbers.empty() ? nullptr : &numbers[block.index_of(first) * bytes]);
    });
    if (wanted.high == block.high) kept_.erase(corner[kX]);
  });
}

std::vector<char> TiffPage::decode(const Box& block) {
  TIFF* const tiff = file_.get();
  const auto x = static_cast<std::uint32_t>(block.low[kX]);
  const auto y = static_cast<std::uint32_t>(block.low[kY]);
  const auto plane = static_cast<std::uint16_t>(is_planar_ ? block.low[kZ] : 0);
  const bool is_tiled = TIFFIsTiled(tiff) != 0;
  const std::uint32_t number = is_tiled ? TIFFComputeTile(tiff, x, y, 0, plane) : TIFFComputeStrip(tiff, y, plane);
  if (TIFFGetStrileByteCount(tiff, number) == 0 && TIFFGetStrileOffset(tiff, number) == 0) return {};
  if (by_rows_) {
    decode_row(block.low[kY], plane);
  } else {
    const Index bytes = row_bytes_ * (is_tiled ? block_size_[kY] : block.extent(kY));
    TiffFile::check((is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, number, packed_.get(), bytes) ==
                    bytes);
  }
  return unpacked(block);
}

// A compressed strip gives its rows only in turn.
void TiffPage::decode_row(Index y, std::uint16_t plane) {
  const Index rows_to_forget = ceil_div(1 << 20, row_bytes_);
  Index row = file_.number<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE ? y : round_down(y, strip_rows_);
  if (next_plane_ == plane && next_row_ > row && next_row_ <= y) row = next_row_;
  next_row_ = -1;
  for (; row <= y; ++row) {
    TiffFile::check(TIFFReadScanline(file_.get(), packed_.get(), static_cast<std::uint32_t>(row), plane) == 1);
    if (row % rows_to_forget == 0) file_.forget_pages();
  }
  next_row_ = row;
  next_plane_ = plane;
}

std::vector<char> TiffPage::unpacked(const Box& block) const {
  const Index bytes = samples_.type.bytes;
  const Index stride = is_planar_ ? 1 : samples_.size[kZ];
  const bool is_whole_bytes = samples_.bits == 8 * bytes;
  std::vector<char> numbers(block.cells() * bytes);
  for_each_row(block, [&](Index y, Index z) {
    const unsigned char* row = &packed_[(y - block.low[kY]) * row_bytes_];
    char* to = &numbers[block.index_of({block.low[kX], y, z}) * bytes];
    if (is_whole_bytes && stride == 1) {
      std::memcpy(to, row, block.extent(kX) * bytes);
      return;
    }
    for (Index x = 0, sample = is_planar_ ? 0 : z; x < block.extent(kX); ++x, sample += stride, to += bytes) {
      if (is_whole_bytes) {
        std::memcpy(to, row + sample * bytes, bytes);
      } else {
        const std::uint16_t number = packed_number(row, sample * samples_.bits, samples_.bits);
        std::memcpy(to, &number, std::min<std::size_t>(bytes, sizeof number));
      }
    }
  });
  return numbers;
}

}  // namespace halocell::io
