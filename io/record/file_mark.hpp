// Tells a file's first bytes from any others, and can grow with the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace halocell::io {

struct FileMark {
  std::int64_t bytes = 0;
  /// CRC-32, as zlib has it.
  std::uint64_t crc = 0;

  void extend(std::string_view more);

  friend bool operator==(const FileMark&, const FileMark&) = default;
};

/// Of as much of the file as can be read, up to `most_bytes`.
FileMark mark_of(const std::filesystem::path& path, std::int64_t most_bytes = INT64_MAX);

}  // namespace halocell::io
