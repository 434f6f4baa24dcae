#include "io/images/picture.hpp"

namespace halocell::io {

Picture Picture::filled(Index width, Index height, const Colour& colour) {
  Picture picture{width, height, true, std::vector<std::uint8_t>(3 * width * height)};
  for (Index pixel = 0; pixel < picture.pixels(); ++pixel) picture.set(pixel, colour);
  return picture;
}

void Picture::fill(const Box& rectangle, const Colour& colour) {
  for_each_point(rectangle.intersection(Box::rectangle(0, 0, width, height)),
                 [&](const Point& pixel) { set(pixel[kY] * width + pixel[kX], colour); });
}

void Picture::paste(const Picture& other, Index left, Index top) {
  for (Index y = 0; y < other.height; ++y) {
    for (Index x = 0; x < other.width; ++x) set((top + y) * width + left + x, other.at(y * other.width + x));
  }
}

Picture Picture::enlarged(Index side) const {
  const Index parts = coloured ? 3 : 1;
  Picture large{width * side, height * side, coloured, std::vector<std::uint8_t>(bytes.size() * side * side)};
  std::uint8_t* end = large.bytes.data();
  for (Index y = 0; y < height; ++y) {
    const std::uint8_t* row = end;
    for (Index x = 0; x < large.width; ++x) end = std::copy_n(&bytes[(y * width + x / side) * parts], parts, end);
    for (Index again = 1; again < side; ++again) end = std::copy_n(row, large.width * parts, end);
  }
  return large;
}

}  // namespace halocell::io
