// A text file, gzipped or not, a character at a time, with one kind of line end and a line count for messages.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/box.hpp"
#include "base/sourced.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name.

namespace halocell::io {

class TextReader {
 public:
  static constexpr int kEnd = -1;
  /// For the lines that are taken whole, which are never lines of cells.
  static constexpr std::size_t kLongestLine = 1 << 16;

  /// Skips a UTF-8 byte-order mark. Every failure is an InputError.
  explicit TextReader(std::filesystem::path path);

  /// CR, LF, CRLF and DOS's end-of-file mark all read as '\n', and a web page's no-break space as ' '.
  int peek() { return next_ < filled_ || refill() ? buffer_[next_] : kEnd; }
  int get() {
    const int c = peek();
    if (c != kEnd) ++next_;
    if (c == '\n') ++line_;
    return c;
  }
  bool at_line_end() { return peek() == '\n' || peek() == kEnd; }

  /// Within the line.
  void skip_blanks();
  /// Goes on to the next character that shows, on whatever line, and gives it without taking it.
  int skip_to_ink();
  /// Takes the rest of the line but not its end. Gives at most `longest` characters of it.
  std::string get_line(std::size_t longest = kLongestLine);
  /// The same, trimmed, with its place.
  Sourced get_sourced_line();
  /// The same, but fails if the line is longer than that. `what` names it.
  Sourced get_whole_line(std::string_view what);
  /// The line's next word, between blanks or commas, which must be a number in this range. `what` names it.
  Index get_number(std::string_view what, Index low, Index high);
  /// Fails unless only blanks or a comment are left of the line. `after` names what came before them.
  void end_line(std::string_view after);
  /// Reads to the end, where a gzipped file has its checksum.
  void finish();

  /// "glider.rle:3", for the line of the next character.
  std::string place() const { return fmt::format("{}:{}", path_.string(), line_); }
  [[noreturn]] void fail(std::string_view cause) const { throw InputError("{}: {}", place(), cause); }
  /// For a character that has no place in `format`.
  [[noreturn]] void fail_at(int character, std::string_view format) const;

 private:
  bool refill();
  /// Rewrites the buffer as peek() gives it.
  void simplify();

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::vector<unsigned char> buffer_;
  std::size_t next_ = 0;
  std::size_t filled_ = 0;
  bool after_carriage_return_ = false;
  std::int64_t line_ = 1;
};

/// The words between blanks or commas.
std::vector<std::string> words_of(std::string_view text);

/// Throws InputError unless `text` is a number in this range. `what` names it.
Index whole_number(std::string_view text, std::string_view what, Index low, Index high);

/// The trimmed rest of a line that starts with '#' and then `key`, in either case. "#Pattern" is not a "#P" line.
std::optional<std::string> value_of_key(std::string_view line, std::string_view key);

}  // namespace halocell::io
