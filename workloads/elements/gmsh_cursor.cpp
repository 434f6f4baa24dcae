#include "workloads/elements/gmsh_cursor.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/arrays/stored_number.hpp"

namespace halocell::workloads::fem {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool parts_words(char c) { return is_blank(c) || c == '\n' || c == '\r'; }

}  // namespace

template <class Number>
Number GmshCursor::written(const char* wanted) {
  const std::string_view text = word();
  if (at_ == file_.size()) fail_as_short();
  const std::optional<Number> value = parse_number<Number>(text.substr(text.starts_with('+') ? 1 : 0));
  if (!value) fail(fmt::format("{} stands where {} should", in_quotes(text), wanted));
  return *value;
}

template <class Number>
Number GmshCursor::stored() {
  if (file_.size() - at_ < sizeof(Number)) fail_as_short();
  at_ += sizeof(Number);
  return io::number_at<Number>(&file_[at_ - sizeof(Number)], is_swapped_);
}

void GmshCursor::begin_binary(Index size_bytes) {
  size_bytes_ = size_bytes;
  const auto one = stored<std::int32_t>();
  if (one != 1 && one != 1 << 24) fail("the number that tells the order of bytes is not 1");
  is_swapped_ = one != 1;
}

std::string_view GmshCursor::word() {
  while (at_ < file_.size() && parts_words(file_[at_])) ++at_;
  const std::size_t start = at_;
  while (at_ < file_.size() && !parts_words(file_[at_])) ++at_;
  return file_.substr(start, at_ - start);
}

void GmshCursor::end_line() {
  while (at_ < file_.size() && is_blank(file_[at_])) ++at_;
  if (at_ == file_.size()) fail_as_short();
  if (!parts_words(file_[at_])) fail(fmt::format("{} stands where the line should end", in_quotes(word())));
  at_ += file_.substr(at_).starts_with("\r\n") ? 2 : 1;
}

void GmshCursor::end_record() {
  if (!is_binary()) end_line();
}

std::int64_t GmshCursor::not_negative(std::int64_t value) const {
  if (value < 0) fail(fmt::format("{} stands where a count or a tag should", value));
  return value;
}

std::int64_t GmshCursor::written_whole() { return not_negative(written<std::int64_t>("a whole number")); }
std::int64_t GmshCursor::int32() {
  return is_binary() ? stored<std::int32_t>() : written<std::int64_t>("a whole number");
}
std::int64_t GmshCursor::count32() { return not_negative(int32()); }
std::int64_t GmshCursor::size() { return size_bytes_ == 8 ? not_negative(stored<std::int64_t>()) : count32(); }
double GmshCursor::real_number() { return is_binary() ? stored<double>() : written<double>("a number"); }

void GmshCursor::end_section() {
  const std::string end = fmt::format("$End{}", section_);
  const std::string_view found = word();
  if (found == end) return;
  if (at_ == file_.size() && end.starts_with(found)) fail_as_short();
  fail(fmt::format("{} stands where {} should: the section has more than its counts say", in_quotes(found), end));
}

void GmshCursor::skip_section() {
  at_ = file_.find(fmt::format("$End{}", section_), at_);
  if (at_ == std::string_view::npos) fail_as_short();
  word();
}

void GmshCursor::fail(std::string_view cause) const {
  if (is_binary()) throw InputError("byte {}: {}", at_, cause);
  throw InputError("line {}: {}", 1 + std::ranges::count(file_.substr(0, at_), '\n'), cause);
}

void GmshCursor::fail_as_short() const {
  throw InputError("the file is cut short: it ends within the section {}", in_quotes(section_));
}

}  // namespace halocell::workloads::fem
