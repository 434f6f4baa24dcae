// The numbers of one page of a TIFF, in tiles or strips, decoded once for boxes that are read from the top down.
#pragma once

#include <filesystem>
#include <functional>
#include <map>

#include "base/box.hpp"
#include "compiler/ir/field.hpp"
#include "io/rasters/tiff_file.hpp"

namespace halocell::io {

/// What the tags of a file's current page say of its numbers. Throws InputError for those that are not read.
struct TiffSamples {
  explicit TiffSamples(const TiffFile& file);

  /// Along z lie the samples of a pixel.
  Point size;
  int bits;
  /// It holds one that has fewer bits, too.
  FieldType type;

  friend bool operator==(const TiffSamples&, const TiffSamples&) = default;
};

TiffFile open_tiff(const std::filesystem::path& path, bool mapped = false);

class TiffPage {
 public:
  /// Takes `count` numbers that lie side by side, from the cell `first` on. `bytes` is null where the file is sparse.
  using RowSink = std::function<void(const Point& first, Index count, const char* bytes)>;

  /// `directory` is the page's offset in the file.
  TiffPage(const std::filesystem::path& path, toff_t directory);

  toff_t directory() const { return directory_; }
  const FieldType& type() const { return samples_.type; }
  void read(const Box& box, const RowSink& sink);

 private:
  /// The numbers of a tile, a strip or a row, for the samples that `block` spans. None where the file is sparse.
  std::vector<char> decode(const Box& block);
  void decode_row(Index y, std::uint16_t plane);
  std::vector<char> unpacked(const Box& block) const;

  toff_t directory_;
  TiffFile file_;
  TiffSamples samples_;
  bool is_planar_ = false;
  /// The strips are so long that a block is a single row.
  bool by_rows_ = false;
  Index strip_rows_ = 0;
  Point block_size_{};
  Index row_bytes_ = 0;
  std::unique_ptr<unsigned char[]> packed_;  // NOLINT(modernize-avoid-c-arrays): a vector would touch all its pages.

  /// Where libtiff would go on in a long strip.
  Index next_row_ = -1;
  std::uint16_t next_plane_ = 0;
  /// Blocks that lie side by side, and that the last box left unfinished. Each is kept by its x.
  std::map<Index, std::vector<char>> kept_;
  Box kept_rows_;
};

}  // namespace halocell::io
