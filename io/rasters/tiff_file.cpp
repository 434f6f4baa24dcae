#include "io/rasters/tiff_file.hpp"

#include <array>
#include <cstring>
#include <mutex>

#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell::io {
namespace {

std::string& first_tiff_error() {
  thread_local std::string message;
  return message;
}

void note_tiff_error(const char* /*module*/, const char* format, va_list arguments) {
  const int code = errno;
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  if (!first_tiff_error().empty()) return;
  first_tiff_error() =
      code == ENOSPC || code == EDQUOT || code == EFBIG || code == EIO ? error_text(code) : text.data();
}

}  // namespace

TiffFile::TiffFile(Descriptor file, const char* mode) {
  // Only libtiff 4.5 has handlers for each file.
  static std::once_flag once;
  std::call_once(once, [] {
    TIFFSetErrorHandler(note_tiff_error);
    TIFFSetWarningHandler(nullptr);
  });
  if (!file) throw InputError("{}", error_text(errno));
  first_tiff_error().clear();
  errno = 0;
  tiff_.reset(TIFFFdOpen(file.get(), "TIFF", mode));
  if (tiff_) file.release();
  check(tiff_ != nullptr);
}

void TiffFile::check(bool well) {
  const std::string message = std::exchange(first_tiff_error(), {});
  if (!well) throw InputError("{}", message.empty() ? "the file is damaged" : "libtiff says: " + message);
}

// How a tag's length is passed depends on who made it known: libtiff for one that it met, or GDAL in the same process.
std::pair<const void*, std::size_t> TiffFile::find(TiffTag tag, TIFFDataType type) const {
  const auto number = static_cast<std::uint32_t>(tag);
  const TIFFField* field = TIFFFindField(get(), number, TIFF_ANY);
  if (field == nullptr || TIFFFieldDataType(field) != type) return {};
  const char* items = nullptr;
  const auto counted_by = [&](auto count) -> std::size_t {
    return TIFFGetField(get(), number, &count, &items) == 1 && items != nullptr ? count : 0;
  };
  std::size_t count = 0;
  if (TIFFFieldPassCount(field) != 0) {
    count = TIFFFieldReadCount(field) == TIFF_VARIABLE2 ? counted_by(std::uint32_t{}) : counted_by(std::uint16_t{});
  } else if (type == TIFF_ASCII && TIFFGetField(get(), number, &items) == 1 && items != nullptr) {
    count = std::strlen(items);
  }
  return {items, count};
}

std::string TiffFile::text(TiffTag tag) const {
  const std::span<const char> letters = list<char>(tag, TIFF_ASCII);
  return {letters.begin(), std::ranges::find(letters, '\0')};
}

void TiffFile::put(TiffTag tag, TIFFDataType type, const void* items, std::size_t count) const {
  if (count == 0) return;
  static std::array<char, 8> name{"GeoTIFF"};
  const auto number = static_cast<std::uint32_t>(tag);
  const bool is_text = type == TIFF_ASCII;
  const TIFFFieldInfo info{
      number, TIFF_VARIABLE, TIFF_VARIABLE, type, FIELD_CUSTOM, 1, static_cast<unsigned char>(!is_text), name.data()};
  if (TIFFFindField(get(), number, TIFF_ANY) == nullptr) check(TIFFMergeFieldInfo(get(), &info, 1) == 0);
  is_text ? set(number, items) : set(number, static_cast<int>(count), items);
}

}  // namespace halocell::io
