#include "io/record/file_mark.hpp"

#include <zlib.h>

#include <algorithm>
#include <fstream>
#include <vector>

namespace halocell::io {

void FileMark::extend(std::string_view more) {
  bytes += std::ssize(more);
  crc = ::crc32_z(crc, reinterpret_cast<const Bytef*>(more.data()), more.size());
}

FileMark mark_of(const std::filesystem::path& path, std::int64_t most_bytes) {
  std::vector<char> piece(std::size_t{1} << 20);
  FileMark mark;
  for (std::ifstream file(path, std::ios::binary); file && mark.bytes < most_bytes;) {
    file.read(piece.data(), std::min<std::int64_t>(std::ssize(piece), most_bytes - mark.bytes));
    mark.extend({piece.data(), static_cast<std::size_t>(file.gcount())});
  }
  return mark;
}

}  // namespace halocell::io
