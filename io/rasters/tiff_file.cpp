#include "io/rasters/tiff_file.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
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
  first_tiff_error() = code == ENOSPC || code == EDQUOT || code == EFBIG || code == EIO
                           ? error_text(code)
                           : fmt::format("the TIFF is damaged, or of a kind that libtiff lacks: {}", text.data());
}

/// A write that fills the disk is cut short, and only the next one sets errno.
tmsize_t write_fully(int file, const void* bytes, tmsize_t count) {
  for (tmsize_t done = 0; done < count;) {
    const ssize_t written = ::write(file, static_cast<const char*>(bytes) + done, count - done);
    if (written <= 0) return -1;
    done += written;
  }
  return count;
}

}  // namespace

TiffFile::TiffFile(Descriptor file, const char* mode) : stream_(std::make_shared<Stream>(Stream{std::move(file)})) {
  // Only libtiff 4.5 has handlers for each file.
  static std::once_flag once;
  std::call_once(once, [] {
    TIFFSetErrorHandler(note_tiff_error);
    TIFFSetWarningHandler(nullptr);
  });
  if (!stream_->file) throw InputError("{}", error_text(errno));
  first_tiff_error().clear();
  errno = 0;
  // TIFFFdOpen() would do, if it told where its mapping lies.
  static constexpr auto kFile = [](void* stream) { return static_cast<Stream*>(stream)->file.get(); };
  static constexpr auto kSize = [](void* stream) -> toff_t {
    struct stat status {};
    return ::fstat(kFile(stream), &status) == 0 ? status.st_size : 0;
  };
  TIFF* const tiff = TIFFClientOpen(
      "TIFF", mode, stream_.get(),
      [](void* stream, void* bytes, tmsize_t count) -> tmsize_t { return ::read(kFile(stream), bytes, count); },
      [](void* stream, void* bytes, tmsize_t count) { return write_fully(kFile(stream), bytes, count); },
      [](void* stream, toff_t to, int from) -> toff_t { return ::lseek(kFile(stream), static_cast<off_t>(to), from); },
      [](void* /*stream*/) { return 0; }, kSize,
      [](void* stream, void** start, toff_t* size) {
        void* const mapped = ::mmap(nullptr, kSize(stream), PROT_READ, MAP_SHARED, kFile(stream), 0);
        if (mapped == MAP_FAILED) return 0;
        *start = mapped;
        *size = kSize(stream);
        static_cast<Stream*>(stream)->mapping = {static_cast<char*>(mapped), *size};
        return 1;
      },
      [](void* /*stream*/, void* start, toff_t size) { ::munmap(start, size); });
  check(tiff != nullptr);
  tiff_.reset(tiff, [stream = stream_](TIFF* open) { TIFFClose(open); });
}

void TiffFile::forget_pages() const { ::madvise(stream_->mapping.data(), stream_->mapping.size(), MADV_DONTNEED); }

void TiffFile::check(bool well) {
  const std::string message = std::exchange(first_tiff_error(), {});
  if (!well) throw InputError("{}", message.empty() ? "the TIFF is damaged" : message);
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
