// A PNG's greys, or its indices into a palette, as a raster.
#include <png.h>

#include <cmath>
#include <csetjmp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/rasters/formats.hpp"
#include "io/rasters/world_file.hpp"

namespace halocell::io {
namespace {

/// The rows as the file stores them, which in an interlaced one is pass by pass.
class PngRows {
 public:
  explicit PngRows(const std::filesystem::path& path) : file_(std::fopen(path.c_str(), "rbe"), std::fclose) {
    constexpr png_uint_32 kWidestPng = 1 << 24;
    if (!file_) throw InputError("{}", error_text(errno));
    reader_.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &error_, on_error, [](png_structp, const char*) {});
    reader_.info = png_create_info_struct(reader_.png);
    if (reader_.info == nullptr) throw std::bad_alloc();
    guarded([](png_structp png, png_infop info, PngRows& rows) {
      png_init_io(png, rows.file_.get());
      png_set_user_limits(png, kWidestPng, PNG_UINT_31_MAX);
      png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
      png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
      png_read_info(png, info);
      rows.bits_ = png_get_bit_depth(png, info);
      png_set_packing(png);
      png_read_update_info(png, info);
    });
    row_.resize(png_get_rowbytes(reader_.png, reader_.info));
    png_get_tRNS(reader_.png, reader_.info, &opacities_, &opacity_count_, &clear_colour_);
    channels_ = png_get_channels(reader_.png, reader_.info);
    has_palette_ = png_get_color_type(reader_.png, reader_.info) == PNG_COLOR_TYPE_PALETTE;
  }

  Point size() const {
    return {png_get_image_width(reader_.png, reader_.info), png_get_image_height(reader_.png, reader_.info), 1};
  }
  int bits() const { return bits_; }
  bool has_palette() const { return has_palette_; }
  bool is_interlaced() const { return png_get_interlace_type(reader_.png, reader_.info) != PNG_INTERLACE_NONE; }

  /// The number of the one that it holds.
  Index row() const { return row_number_; }
  void go_on_to(Index row) {
    for (; row_number_ < row; ++row_number_)
      guarded([](png_structp png, png_infop, PngRows& rows) { png_read_row(png, rows.row_.data(), nullptr); });
  }

  /// NaN for a transparent pixel, and nothing for a coloured one.
  std::optional<double> value(Index x) const {
    const auto sample = [&](int channel) -> int {
      const Index at = x * channels_ + channel;
      return bits_ == 16 ? row_[2 * at] << 8 | row_[2 * at + 1] : row_[at];
    };
    const int first = sample(0);
    if (has_palette_) return first < opacity_count_ && opacities_[first] == 0 ? NAN : static_cast<double>(first);
    if (channels_ % 2 == 0 && sample(channels_ - 1) == 0) return NAN;
    const png_color_16* clear = opacity_count_ > 0 ? clear_colour_ : nullptr;
    if (channels_ < 3) return clear != nullptr && first == clear->gray ? NAN : static_cast<double>(first);
    if (clear != nullptr && first == clear->red && sample(1) == clear->green && sample(2) == clear->blue) return NAN;
    return first == sample(1) && first == sample(2) ? std::optional<double>(first) : std::nullopt;
  }

 private:
  struct Reader {
    Reader() = default;
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader() { png_destroy_read_struct(&png, &info, nullptr); }

    png_structp png = nullptr;
    png_infop info = nullptr;
  };

  static void on_error(png_structp png, const char* message) {
    *static_cast<std::string*>(png_get_error_ptr(png)) = message;
    png_longjmp(png, 1);
  }

  /// libpng leaves an error by a long jump, so `work` may hold nothing that has a destructor.
  void guarded(void (*work)(png_structp, png_infop, PngRows&)) {
    if (error_.empty()) {
      if (setjmp(png_jmpbuf(reader_.png)) == 0) return work(reader_.png, reader_.info, *this);
    }
    if (std::feof(file_.get()) != 0) throw InputError("the PNG is cut short");
    throw InputError("the PNG is damaged, or past the limit of 2^24 columns: {}", error_);
  }

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::string error_;
  Reader reader_;
  int bits_ = 0;
  int channels_ = 0;
  bool has_palette_ = false;
  png_bytep opacities_ = nullptr;
  int opacity_count_ = 0;
  png_color_16p clear_colour_ = nullptr;
  std::vector<png_byte> row_;
  Index row_number_ = -1;
};

/// Each pass of an interlaced file has a decoder of its own, so that no more than a row of each is held.
class PngRaster final : public Raster {
 public:
  explicit PngRaster(std::filesystem::path path) : path_(std::move(path)) {
    const PngRows rows(path_);
    shape_ = {.size = rows.size(),
              .type = {FieldType::kUnsigned, rows.bits() == 16 ? 2 : 1},
              .georeference = read_world_file(path_)};
    if (!rows.has_palette()) shape_.white = (1 << rows.bits()) - 1;
    if (!rows.is_interlaced()) passes_.push_back({{0, 0, 0}, {1, 1, 1}});
    Index stored_rows = 0;
    for (int pass = 0; rows.is_interlaced() && pass < PNG_INTERLACE_ADAM7_PASSES; ++pass) {
      const Point start{PNG_PASS_START_COL(pass), PNG_PASS_START_ROW(pass), 0};
      const Point step{PNG_PASS_COL_OFFSET(pass), PNG_PASS_ROW_OFFSET(pass), 1};
      if (start[kX] >= shape_.size[kX] || start[kY] >= shape_.size[kY]) continue;
      passes_.push_back({start, step, stored_rows});
      stored_rows += ceil_div(shape_.size[kY] - start[kY], step[kY]);
    }
  }

  const RasterShape& shape() const override { return shape_; }

  void read(const Box& box, Index /*frame*/, std::span<double> values) const override {
    for (Pass& pass : passes_) {
      const auto first = [&](int axis) { return ceil_div(box.low[axis] - pass.start[axis], pass.step[axis]); };
      for (Index row = first(kY), y = pass.start[kY] + row * pass.step[kY]; y < box.high[kY];
           ++row, y += pass.step[kY]) {
        if (!pass.rows || pass.rows->row() > pass.first_row + row) pass.rows = std::make_unique<PngRows>(path_);
        pass.rows->go_on_to(pass.first_row + row);
        for (Index i = first(kX), x = pass.start[kX] + i * pass.step[kX]; x < box.high[kX]; ++i, x += pass.step[kX]) {
          const std::optional<double> value = pass.rows->value(i);
          if (!value) {
            throw InputError(
                "the pixel at ({}, {}) has a colour, which is no number: save it in grey, or with a palette", x, y);
          }
          values[box.index_of({x, y, 0})] = *value;
        }
      }
    }
  }

 private:
  struct Pass {
    Point start;
    Point step;
    /// Among the stored ones.
    Index first_row = 0;
    std::unique_ptr<PngRows> rows = {};
  };

  std::filesystem::path path_;
  RasterShape shape_;
  mutable std::vector<Pass> passes_;
};

}  // namespace

std::unique_ptr<Raster> open_png_raster(const std::filesystem::path& path, const std::string& part,
                                        int /*dimensions*/) {
  if (!part.empty()) throw InputError("a PNG has no part {} to choose", in_quotes(part));
  return std::make_unique<PngRaster>(path);
}

}  // namespace halocell::io
