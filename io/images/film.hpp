// Writes a series of pictures as one file, with a frame or two in memory at a time. Failures are InputErrors.
#pragma once

#include <filesystem>
#include <functional>

#include "io/images/picture.hpp"

namespace halocell::io {

using PictureSink = std::function<void(const Picture&)>;

struct Film {
  /// Of every frame.
  Index width = 0;
  Index height = 0;
  double frame_rate = 0;
  /// Gives the frames in order, as often as it is called.
  std::function<void(const PictureSink&)> play;
};

/// It loops, and all its frames share one table of colours.
void write_gif(const std::filesystem::path& path, const Film& film);
/// Through the ffmpeg program. An odd side gets a black line at its end.
void write_mp4(const std::filesystem::path& path, const Film& film);

/// Each throws now what would keep such a film from being written.
void check_gif(const std::filesystem::path& path, double frame_rate);
void check_mp4(const std::filesystem::path& path, double frame_rate);

}  // namespace halocell::io
