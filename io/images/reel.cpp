#include "io/images/reel.hpp"

#include <unistd.h>
#include <zlib.h>

#include <cstring>
#include <span>

#include "base/atomic_file.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell::io {
namespace {

/// In place of an array's length.
constexpr Index kAsBefore = -1;
constexpr Index kLongestSketchSide = 4096;
/// So that no sum or difference of two overflows.
constexpr Index kFarthestCorner = (Index{1} << 62) - 1;

}  // namespace

Reel::Reel(std::filesystem::path path, const FileMark& kept)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "a+e"), std::fclose), mark_(kept) {
  require(file_ && ::ftruncate(::fileno(file_.get()), kept.bytes) == 0);
}

Reel Reel::beside(const std::filesystem::path& film) {
  Reel reel(aside_name(std::filesystem::absolute(film)), {});
  ::unlink(std::exchange(reel.path_, film).c_str());
  return reel;
}

void Reel::require(bool holds) const {
  if (!holds) throw InputError("cannot keep the frames of {}: {}", path_.string(), error_text(errno));
}

void Reel::require_sound(bool holds) const {
  if (!holds) throw InputError("the frames that were kept for {} are damaged", path_.string());
}

void Reel::put(const void* bytes, std::size_t count) {
  require(std::fwrite(bytes, 1, count, file_.get()) == count);
  mark_.extend({static_cast<const char*>(bytes), count});
}

void Reel::get(void* bytes, std::size_t count) { require_sound(std::fread(bytes, 1, count, file_.get()) == count); }

template <class Value>
void Reel::put_array(const std::vector<Value>& array, bool is_as_before) {
  const Index length = is_as_before ? kAsBefore : std::ssize(array);
  put(&length, sizeof length);
  if (length <= 0) return;
  const std::size_t bytes = std::span(array).size_bytes();
  uLongf size = ::compressBound(bytes);
  std::vector<Bytef> packed(size);
  if (::compress2(packed.data(), &size, reinterpret_cast<const Bytef*>(array.data()), bytes, Z_BEST_SPEED) != Z_OK)
    throw std::bad_alloc();
  put(&size, sizeof size);
  put(packed.data(), size);
}

template <class Value>
void Reel::get_array(std::vector<Value>& array, Index pixels) {
  Index length = 0;
  get(&length, sizeof length);
  const Index count = length == kAsBefore ? std::ssize(array) : length;
  require_sound(count == 0 || count == pixels || (sizeof(Value) == 1 && count == 3 * pixels));
  array.resize(count);
  if (length <= 0) return;
  uLongf bytes = std::span(array).size_bytes();
  uLongf size = 0;
  get(&size, sizeof size);
  require_sound(size > 0 && size <= ::compressBound(bytes));
  std::vector<Bytef> packed(size);
  get(packed.data(), size);
  require_sound(::uncompress(reinterpret_cast<Bytef*>(array.data()), &bytes, packed.data(), size) == Z_OK);
}

void Reel::put_sketch(const Sketch& sketch, bool has_same_background) {
  put(&sketch.width, sizeof sketch.width);
  put(&sketch.height, sizeof sketch.height);
  put_array(sketch.values);
  put_array(sketch.colours);
  put_array(sketch.background, has_same_background);
}

void Reel::get_sketch(Sketch& sketch) {
  for (Index* side : {&sketch.width, &sketch.height}) {
    get(side, sizeof *side);
    require_sound(*side >= 0 && *side <= kLongestSketchSide);
  }
  const Index pixels = sketch.width * sketch.height;
  get_array(sketch.values, pixels);
  get_array(sketch.colours, pixels);
  get_array(sketch.background, pixels);
  require_sound(pixels == 0 || !sketch.values.empty() || !sketch.colours.empty());
}

void Reel::add(const ReelFrame& frame) {
  const std::vector<double>& background = frame.cells.background;
  // By their bits, since NaN is equal to nothing.
  const bool is_same =
      !background.empty() && background.size() == background_.size() &&
      std::memcmp(static_cast<const void*>(background.data()), static_cast<const void*>(background_.data()),
                  std::span(background).size_bytes()) == 0;
  require(std::fseek(file_.get(), mark_.bytes, SEEK_SET) == 0);  // It may have been read since.
  put(&frame.step, sizeof frame.step);
  put(&frame.box, sizeof frame.box);
  put_sketch(frame.cells, is_same);
  put_sketch(frame.around, false);
  if (!is_same) background_ = background;
}

FileMark Reel::sync() {
  require(std::fflush(file_.get()) == 0 && ::fsync(::fileno(file_.get())) == 0);
  return mark_;
}

void Reel::for_each(const std::function<void(const ReelFrame&)>& visit) {
  require(std::fflush(file_.get()) == 0 && std::fseek(file_.get(), 0, SEEK_SET) == 0);
  ReelFrame frame;
  while (std::ftell(file_.get()) < mark_.bytes) {
    get(&frame.step, sizeof frame.step);
    get(&frame.box, sizeof frame.box);
    for (const Point& corner : {frame.box.low, frame.box.high})
      require_sound(std::ranges::min(corner) >= -kFarthestCorner && std::ranges::max(corner) <= kFarthestCorner);
    get_sketch(frame.cells);
    get_sketch(frame.around);
    visit(frame);
  }
}

}  // namespace halocell::io
