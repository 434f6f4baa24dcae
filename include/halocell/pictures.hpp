// How pictures and films look.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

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

}  // namespace halocell::api

#pragma GCC visibility pop
