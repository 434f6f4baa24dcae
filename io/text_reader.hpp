// A text file, gzipped or not, a character at a time, with one kind of line end and a line count for messages.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "base/error.hpp"

struct gzFile_s;

namespace halocell {

class TextReader {
 public:
  static constexpr int kEnd = -1;

  /// Skips a UTF-8 byte-order mark. Every failure is an InputError.
  explicit TextReader(std::filesystem::path path);

  /// CR, LF and CRLF all read as '\n'.
  int peek() {
    if (next_ == filled_ && !refill()) return kEnd;
    return buffer_[next_] == '\r' ? '\n' : buffer_[next_];
  }
  int get();

  /// Takes the rest of the line and its end. Gives at most `longest` characters of it.
  std::string get_line(std::size_t longest);
  /// Reads to the end, where a gzipped file has its checksum.
  void finish();

  /// "glider.rle:3", for the line of the next character.
  std::string place() const { return fmt::format("{}:{}", path_.string(), line_); }

 private:
  bool refill();

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::vector<unsigned char> buffer_;
  std::size_t next_ = 0;
  std::size_t filled_ = 0;
  std::int64_t line_ = 1;
};

}  // namespace halocell
