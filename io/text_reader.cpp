#include "io/text_reader.hpp"

#include <zlib.h>

#include "base/text.hpp"

namespace halocell {

TextReader::TextReader(std::filesystem::path path)
    : path_(std::move(path)), file_(::gzopen(path_.c_str(), "rbe"), ::gzclose), buffer_(std::size_t{1} << 16) {
  if (!file_) throw InputError("cannot read {}: {}", path_.string(), error_text(errno));
  refill();
  const std::string_view start(reinterpret_cast<const char*>(buffer_.data()), filled_);
  if (start.starts_with(kByteOrderMark)) next_ = kByteOrderMark.size();
  if (start.substr(0, 64).find('\0') != std::string_view::npos) {
    throw InputError("{} is UTF-16 or not text at all: save it as UTF-8 or ASCII", path_.string());
  }
}

bool TextReader::refill() {
  const int count = ::gzread(file_.get(), buffer_.data(), static_cast<unsigned>(buffer_.size()));
  int code = Z_OK;
  const char* message = ::gzerror(file_.get(), &code);
  if (code != Z_OK) throw InputError("cannot read {}", message);  // zlib's message starts with the path.
  next_ = 0;
  filled_ = count;
  return count > 0;
}

int TextReader::get() {
  const int c = peek();
  if (c == kEnd) return c;
  const bool carriage_return = buffer_[next_++] == '\r';
  if (carriage_return && peek() != kEnd && buffer_[next_] == '\n') ++next_;
  if (c == '\n') ++line_;
  return c;
}

std::string TextReader::get_line(std::size_t longest) {
  std::string line;
  for (int c = get(); c != '\n' && c != kEnd; c = get()) {
    if (line.size() < longest) line += static_cast<char>(c);
  }
  return line;
}

void TextReader::finish() {
  while (refill()) {
  }
}

}  // namespace halocell
