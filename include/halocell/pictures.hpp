// How pictures and films look, and both of them in memory.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#pragma GCC visibility push(default)

namespace halocell::api {

struct PictureStyle {
  /// A name, like "inferno" or "grains", or a list, like "black,#ff8c00,white" or "0=black,7=red".
  std::string palette = {};
  /// A layer or a field, which is drawn in grey where what is shown is 0.
  std::string background = {};
  /// The pixels along the side of a cell.
  std::optional<std::int64_t> enlarge = {};
  bool colour_bar = false;
  /// A film's frames in a second.
  double frame_rate = 10;
  /// As --show-replica.
  std::optional<std::int64_t> replica = {};
};

/// What a picture shows. The members are those of Outputs.
struct View {
  /// A corner, then a size. In three dimensions its middle slice is shown, so a depth of 1 picks one.
  std::vector<std::int64_t> window = {};
  /// The most pixels along a side, before it is enlarged. The devices reduce a larger window.
  std::int64_t picture_size = 2048;
  std::string show = {};
  std::optional<std::array<double, 2>> colour_range = {};
  PictureStyle style = {};
};

struct Picture {
  std::int64_t width = 0;
  std::int64_t height = 0;
  /// Row by row, each pixel's red, green and blue.
  std::vector<std::uint8_t> rgb;
  /// The x, y, width and height of the cells that it shows. An unbounded pattern's are on its plane, unless a window
  /// is given.
  std::array<std::int64_t, 4> cells = {};
  /// Where the colours come from a continuous scale: its ends, and 256 colours from one to the other.
  std::optional<std::array<double, 2>> range = {};
  std::vector<std::uint8_t> scale = {};
};

class Simulation;

/// Frames that share one scale of colours and one point of view. An unbounded pattern's all show the box that holds
/// them all. The first rank keeps them, compressed in a temporary file, so it alone may look at them.
class Film {
 public:
  explicit Film(View view = {});
  Film(Film&& other) noexcept;
  Film& operator=(Film&& other) noexcept;
  ~Film();

  /// Takes the present cells as its next frame. Every rank must call it.
  void add(Simulation& simulation);
  std::int64_t frames() const;
  /// On the scale of all the frames so far. Each call reads them all, so for many play() is quicker.
  Picture frame(std::int64_t number) const;
  void play(const std::function<void(const Picture&)>& show) const;
  /// As --output writes a film, by the extension.
  void save(const std::filesystem::path& path) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace halocell::api

#pragma GCC visibility pop
