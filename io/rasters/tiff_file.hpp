// An open file of libtiff's, whose errors are thrown and not printed.
#pragma once

#include <tiffio.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/descriptor.hpp"

namespace halocell::io {

/// Those of GeoTIFF and GDAL, which libtiff does not know.
enum class TiffTag : std::uint16_t {
  kPixelScale = 33550,
  kTiePoints = 33922,
  kTransformation = 34264,
  kKeyDirectory = 34735,
  kKeyDoubles = 34736,
  kKeyTexts = 34737,
  kMetadata = 42112,
  kNoData = 42113
};

/// Errors are InputErrors that have the cause, but not the file's name.
class TiffFile {
 public:
  /// `mode` is that of TIFFOpen(). A file that is read is mapped into memory, unless that has an m.
  TiffFile(Descriptor file, const char* mode);

  TIFF* get() const { return tiff_.get(); }
  /// The pages of the mapping that were touched no longer count as the process's memory.
  void forget_pages() const;
  /// Throws libtiff's first error since the last check, unless all is `well`.
  static void check(bool well);

  /// Of a tag that libtiff knows, in the current page.
  template <class Number>
  Number number(std::uint32_t tag, Number otherwise = 0) const {
    TIFFGetField(get(), tag, &otherwise);
    return otherwise;
  }
  template <class... Values>
  void set(std::uint32_t tag, Values... values) const {
    check(TIFFSetField(get(), tag, values...) == 1);
  }

  /// Empty if the page lacks the tag, or has it with another type.
  std::span<const double> doubles(TiffTag tag) const { return list<double>(tag, TIFF_DOUBLE); }
  std::span<const std::uint16_t> shorts(TiffTag tag) const { return list<std::uint16_t>(tag, TIFF_SHORT); }
  std::string text(TiffTag tag) const;

  /// An empty list is left out.
  void set(TiffTag tag, const std::vector<double>& values) const {
    put(tag, TIFF_DOUBLE, values.data(), values.size());
  }
  void set(TiffTag tag, const std::vector<std::uint16_t>& values) const {
    put(tag, TIFF_SHORT, values.data(), values.size());
  }
  void set(TiffTag tag, const std::string& text) const { put(tag, TIFF_ASCII, text.c_str(), text.size()); }

 private:
  struct Stream {
    Descriptor file;
    std::span<char> mapping = {};
  };

  template <class Item>
  std::span<const Item> list(TiffTag tag, TIFFDataType type) const {
    const auto [items, count] = find(tag, type);
    return {static_cast<const Item*>(items), count};
  }
  std::pair<const void*, std::size_t> find(TiffTag tag, TIFFDataType type) const;
  void put(TiffTag tag, TIFFDataType type, const void* items, std::size_t count) const;

  /// It outlives the TIFF, whose deleter shares it.
  std::shared_ptr<Stream> stream_;
  std::shared_ptr<TIFF> tiff_;
};

}  // namespace halocell::io
