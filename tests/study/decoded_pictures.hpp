// Pictures and films read back by libpng and giflib, with no help from the code under test.
#pragma once

#include <gif_lib.h>
#include <png.h>

#include <set>

#include "tests/system/program.hpp"

namespace halocell::test {

/// Its pixels are 0xRRGGBB, row by row.
struct Decoded {
  int width = 0;
  int height = 0;
  std::vector<int> pixels;

  int at(int x, int y) const { return pixels.at(y * width + x); }
  std::set<int> colours() const { return {pixels.begin(), pixels.end()}; }
  std::pair<int, int> size() const { return {width, height}; }

  friend bool operator==(const Decoded&, const Decoded&) = default;
};

struct DecodedGif {
  std::vector<Decoded> frames;
  std::vector<int> hundredths;
};

inline Decoded from_rgb(int width, int height, const std::uint8_t* bytes) {
  Decoded picture{width, height, {}};
  for (int i = 0; i < width * height; ++i, bytes += 3)
    picture.pixels.push_back(bytes[0] << 16 | bytes[1] << 8 | bytes[2]);
  return picture;
}

class PictureTest : public ProgramTest {
 protected:
  Decoded png(const std::string& name) const {
    png_image image{.version = PNG_IMAGE_VERSION};
    if (png_image_begin_read_from_file(&image, path(name).c_str()) == 0) throw std::runtime_error(image.message);
    image.format = PNG_FORMAT_RGB;
    std::vector<std::uint8_t> bytes(std::size_t{3} * image.width * image.height);
    png_image_finish_read(&image, nullptr, bytes.data(), 0, nullptr);
    return from_rgb(static_cast<int>(image.width), static_cast<int>(image.height), bytes.data());
  }

  /// Each frame is drawn over the one before, as a viewer does.
  DecodedGif gif(const std::string& name) const {
    const auto close = [](GifFileType* open) { DGifCloseFile(open, nullptr); };
    const std::unique_ptr<GifFileType, decltype(close)> file(DGifOpenFileName(path(name).c_str(), nullptr));
    if (!file || DGifSlurp(file.get()) != GIF_OK) throw std::runtime_error(name + " is no whole GIF");
    DecodedGif film;
    Decoded screen{file->SWidth, file->SHeight, std::vector<int>(std::size_t{1} * file->SWidth * file->SHeight, -1)};
    for (int number = 0; number < file->ImageCount; ++number) {
      const GifImageDesc& part = file->SavedImages[number].ImageDesc;
      for (int i = 0; i < part.Width * part.Height; ++i) {
        const GifColorType colour = file->SColorMap->Colors[file->SavedImages[number].RasterBits[i]];
        screen.pixels.at((part.Top + i / part.Width) * screen.width + part.Left + i % part.Width) =
            colour.Red << 16 | colour.Green << 8 | colour.Blue;
      }
      GraphicsControlBlock control{};
      DGifSavedExtensionToGCB(file.get(), number, &control);
      film.frames.push_back(screen);
      film.hundredths.push_back(control.DelayTime);
    }
    return film;
  }

  void succeed(const std::string& arguments, const Launch& launch = {}) const {
    const Outcome outcome = halocell(arguments, launch);
    EXPECT_EQ(outcome.exit_code, 0) << arguments << outcome;
  }

  /// The picture that a run with these flags leaves.
  Decoded drawn(const std::string& flags, const Launch& launch = {}) const {
    std::filesystem::remove(path("drawn.png"));
    succeed("run --output drawn.png " + flags, launch);
    return png("drawn.png");
  }
};

/// The greatest difference in red, green or blue.
inline int colour_distance(int a, int b) {
  return std::max(
      {std::abs((a >> 16) - (b >> 16)), std::abs((a >> 8 & 255) - (b >> 8 & 255)), std::abs((a & 255) - (b & 255))});
}

}  // namespace halocell::test
