// Animated GIF, through giflib.
#include <gif_lib.h>

#include <bit>
#include <cmath>

#include "base/atomic_file.hpp"
#include "base/error.hpp"
#include "io/images/colour_table.hpp"

namespace halocell::io {
namespace {

class GifWriter {
 public:
  GifWriter(const std::filesystem::path& path, const Film& film, const std::vector<Colour>& colours)
      : file_(path), width_(film.width) {
    const auto keep = [](GifFileType* gif, const GifByteType* bytes, int count) {
      static_cast<std::string*>(gif->UserData)->append(reinterpret_cast<const char*>(bytes), count);
      return count;
    };
    gif_.reset(EGifOpen(&pending_, keep, nullptr));
    if (!gif_) throw std::bad_alloc();
    EGifSetGifVersion(gif_.get(), true);
    std::vector<GifColorType> table(std::bit_ceil(std::max<std::size_t>(colours.size(), 2)));
    std::ranges::transform(colours, table.begin(), [](const Colour& c) { return GifColorType{c[0], c[1], c[2]}; });
    const ColorMapObject map{static_cast<int>(table.size()), std::countr_zero(table.size()), false, table.data()};
    require(EGifPutScreenDesc(gif_.get(), static_cast<int>(film.width), static_cast<int>(film.height), 8, 0, &map));

    constexpr std::string_view kLooper = "NETSCAPE2.0";
    constexpr std::array<GifByteType, 3> kForEver{1, 0, 0};
    require(EGifPutExtensionLeader(gif_.get(), APPLICATION_EXT_FUNC_CODE));
    require(EGifPutExtensionBlock(gif_.get(), kLooper.size(), kLooper.data()));
    require(EGifPutExtensionBlock(gif_.get(), kForEver.size(), kForEver.data()));
    require(EGifPutExtensionTrailer(gif_.get()));
  }

  /// Only the rectangle that has changed is stored.
  void add(std::vector<GifPixelType> pixels, int hundredths) {
    const GraphicsControlBlock control{DISPOSE_DO_NOT, false, hundredths, NO_TRANSPARENT_COLOR};
    std::array<GifByteType, 4> block{};
    EGifGCBToExtension(&control, block.data());
    require(EGifPutExtension(gif_.get(), GRAPHICS_EXT_FUNC_CODE, block.size(), block.data()));
    const Box box = changed(pixels);
    const auto across = static_cast<int>(box.extent(kX));
    require(EGifPutImageDesc(gif_.get(), static_cast<int>(box.low[kX]), static_cast<int>(box.low[kY]), across,
                             static_cast<int>(box.extent(kY)), false, nullptr));
    for (Index y = box.low[kY]; y < box.high[kY]; ++y)
      require(EGifPutLine(gif_.get(), &pixels[y * width_ + box.low[kX]], across));
    file_.write(std::exchange(pending_, {}));
    before_ = std::move(pixels);
  }

  void commit() {
    gif_.reset();
    file_.write(pending_);
    file_.commit();
  }

 private:
  Box changed(const std::vector<GifPixelType>& pixels) const {
    const Index height = std::ssize(pixels) / width_;
    if (before_.empty()) return Box::rectangle(0, 0, width_, height);
    Box box;
    for (Index y = 0; y < height; ++y) {
      const auto is_same = [&](Index x) { return pixels[y * width_ + x] == before_[y * width_ + x]; };
      Index left = 0;
      Index right = width_;
      while (left < right && is_same(left)) ++left;
      while (left < right && is_same(right - 1)) --right;
      box = box.hull(Box::rectangle(left, y, right - left, 1));
    }
    return box.empty() ? Box::rectangle(0, 0, 1, 1) : box;
  }

  void require(int status) const {
    if (status != GIF_OK) throw Failure("cannot encode a GIF: giflib's error {}", gif_->Error);
  }

  AtomicFile file_;
  Index width_;
  /// No exception may pass through giflib, so it writes here.
  std::string pending_;
  std::unique_ptr<GifFileType, void (*)(GifFileType*)> gif_{nullptr,
                                                            [](GifFileType* gif) { EGifCloseFile(gif, nullptr); }};
  std::vector<GifPixelType> before_;
};

}  // namespace

void write_gif(const std::filesystem::path& path, const Film& film) {
  const ColourTable table(film);
  GifWriter writer(path, film, table.colours());
  // Each frame starts at the nearest hundredth of a second, so that any rate is kept on average.
  const auto start_of = [&](Index frame) { return std::llround(real(frame) * 100 / film.frame_rate); };
  Index count = 0;
  film.play([&](const Picture& frame) {
    std::vector<GifPixelType> pixels(frame.pixels());
    for (Index pixel = 0; pixel < frame.pixels(); ++pixel) pixels[pixel] = table.index_of(frame.at(pixel));
    writer.add(std::move(pixels), static_cast<int>(start_of(count + 1) - start_of(count)));
    ++count;
  });
  writer.commit();
}

void check_gif(const std::filesystem::path& path, double frame_rate) {
  if (frame_rate <= 50) return;
  throw InputError("{}: browsers play a GIF at up to 50 frames a second. Lower --frame-rate, or write an .mp4",
                   path.string());
}

}  // namespace halocell::io
