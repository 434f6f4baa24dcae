#include "io/patterns/text_reader.hpp"

#include <zlib.h>

#include <cctype>

#include "base/file_kind.hpp"
#include "base/text.hpp"

namespace halocell::io {
namespace {

constexpr unsigned kBufferBytes = 1U << 16;
constexpr unsigned char kDosEndOfFile = 0x1A;
constexpr std::array<unsigned char, 2> kNoBreakSpace{0xC2, 0xA0};

}  // namespace

TextReader::TextReader(std::filesystem::path path)
    : path_(std::move(path)), file_(::gzopen(path_.c_str(), "rbe"), ::gzclose), buffer_(kBufferBytes + 1) {
  if (!file_) throw InputError("cannot read {}: {}", path_.string(), error_text(errno));
  refill();
  const std::string_view start(reinterpret_cast<const char*>(buffer_.data()), filled_);
  if (start.starts_with(kByteOrderMark)) next_ = kByteOrderMark.size();
  check_is_text(start, path_.string());
}

bool TextReader::refill() {
  int count = 0;
  do {
    count = ::gzread(file_.get(), buffer_.data(), kBufferBytes);
    // The two bytes of a character stay in one buffer.
    if (count > 0 && buffer_[count - 1] == kNoBreakSpace[0]) count += ::gzread(file_.get(), &buffer_[count], 1);
    int code = Z_OK;
    const char* message = ::gzerror(file_.get(), &code);
    if (code != Z_OK) throw InputError("cannot read {}", message);  // zlib's message starts with the path.
    next_ = 0;
    filled_ = count;
    simplify();
  } while (count > 0 && filled_ == 0);
  return filled_ > 0;
}

void TextReader::simplify() {
  unsigned char* const start = buffer_.data();
  unsigned char* to = start;
  for (const unsigned char *from = start, *end = start + filled_; from != end; ++from) {
    const unsigned char c = *from;
    if (c == kNoBreakSpace[1] && to != start && to[-1] == kNoBreakSpace[0]) {
      to[-1] = ' ';
    } else if (c != '\n' || !after_carriage_return_) {
      *to++ = c == '\r' || c == kDosEndOfFile ? '\n' : c;
    }
    after_carriage_return_ = c == '\r';
  }
  filled_ = to - start;
}

void TextReader::skip_blanks() {
  while (std::isblank(peek()) != 0) get();
}

int TextReader::skip_to_ink() {
  while (std::isspace(peek()) != 0) get();
  return peek();
}

std::string TextReader::get_line(std::size_t longest) {
  std::string line;
  while (!at_line_end()) {
    const int c = get();
    if (line.size() < longest) line += static_cast<char>(c);
  }
  return line;
}

Sourced TextReader::get_sourced_line() { return {trimmed(get_line()), place()}; }

Sourced TextReader::get_whole_line(std::string_view what) {
  const std::string line = get_line(kLongestLine + 1);
  if (line.size() > kLongestLine) fail(fmt::format("{} is past the limit of {} characters", what, kLongestLine));
  return {trimmed(line), place()};
}

Index TextReader::get_number(std::string_view what, Index low, Index high) {
  constexpr std::size_t kLongestWord = 64;
  const auto at_separator = [this] { return std::isblank(peek()) != 0 || peek() == ','; };
  while (at_separator()) get();
  std::string word;
  while (!at_line_end() && !at_separator()) {
    word += static_cast<char>(get());
    if (word.size() > kLongestWord) fail(fmt::format("{} {} is too long for a number", what, in_quotes(word)));
  }
  try {
    return whole_number(word, what, low, high);
  } catch (const InputError& error) {
    fail(error.what());
  }
}

void TextReader::end_line(std::string_view after) {
  skip_blanks();
  const std::string rest = get_line();
  if (!rest.empty() && rest.front() != '#') fail(fmt::format("{} is left over after {}", in_quotes(rest), after));
}

void TextReader::finish() {
  while (refill()) {
  }
}

void TextReader::fail_at(int character, std::string_view format) const {
  fail(fmt::format("{} has no meaning in {}", in_quotes(std::string(1, static_cast<char>(character))), format));
}

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words = split(text, " \t,");
  std::erase(words, "");
  return words;
}

Index whole_number(std::string_view text, std::string_view what, Index low, Index high) {
  const std::optional<Index> value = parse_integer(text.substr(text.starts_with('+') ? 1 : 0));
  if (!value || *value < low || *value > high) {
    throw InputError("{} {} is not a whole number from {} to {}", what, in_quotes(text), low, high);
  }
  return *value;
}

std::optional<std::string> value_of_key(std::string_view line, std::string_view key) {
  if (!line.starts_with('#') || lower_case(line.substr(1, key.size())) != lower_case(key)) return std::nullopt;
  const std::string_view rest = line.substr(1 + key.size());
  if (!rest.empty() && std::isalpha(static_cast<unsigned char>(rest.front())) != 0) return std::nullopt;
  return trimmed(rest);
}

}  // namespace halocell::io
