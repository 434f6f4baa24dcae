// Whole small files, and a folder that cleans up after itself.
#pragma once

#include <filesystem>
#include <string>

namespace halocell {

/// Empty if the file cannot be read.
std::string read_file(const std::filesystem::path& path);

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace halocell
