#include "io/rle_header.hpp"

#include <cctype>
#include <regex>

#include "base/text.hpp"
#include "io/rle.hpp"

namespace halocell {
namespace {

constexpr std::size_t kLongestLine = 1024;

Index number(const std::string& text, std::string_view what, Index low, Index high) {
  const std::optional<Index> value = parse_integer(text);
  if (!value || *value < low || *value > high) {
    throw InputError("{} {} is not a whole number from {} to {}", what, in_quotes(text), low, high);
  }
  return *value;
}

/// "#CXRLE Pos=-7,12 Gen=300"
void read_extension(const std::string& line, PatternHeader& header) {
  static const std::regex position(R"(\bpos\s*=\s*([^\s,]*)\s*,?\s*(\S*))", std::regex::icase);
  static const std::regex generation(R"(\bgen\s*=\s*(\S*))", std::regex::icase);
  constexpr Index kFarthest = Index{1} << 60;
  std::smatch match;
  if (std::regex_search(line, match, position)) {
    header.position = {number(match[1], "Pos", -kFarthest, kFarthest), number(match[2], "Pos", -kFarthest, kFarthest),
                       0};
  }
  if (std::regex_search(line, match, generation)) header.generation = number(match[1], "Gen", 0, kMostGenerations);
}

void read_comment(const Sourced& line, PatternHeader& header) {
  if (lower_case(line.text).starts_with("#cxrle")) {
    read_extension(line.text, header);
  } else if (line.text.starts_with("#r ")) {  // XLife's way to give the rule.
    header.rule = {line.text.substr(3), line.origin};
  } else if (line.text.starts_with(kGridComment)) {
    const std::vector<std::string> words = split(line.text.substr(kGridComment.size()), " ");
    header.grid = {parse_extents(words.front(), 2, "size"), parse_boundaries(words.back(), 2)};
  }
}

void read_size_line(const Sourced& line, PatternHeader& header) {
  static const std::regex form(R"(x\s*=\s*([^\s,]+)[\s,]*y\s*=\s*([^\s,]+)[\s,]*(?:rule\s*=\s*(.*?)[\s,]*)?)",
                               std::regex::icase);
  std::smatch match;
  if (line.text.size() >= kLongestLine || !std::regex_match(line.text, match, form)) {
    throw InputError("the header {} is not like 'x = 3, y = 3, rule = B3/S23'", in_quotes(line.text));
  }
  header.frame = Box::rectangle(0, 0, number(match[1], "x", 0, kLongestSide), number(match[2], "y", 0, kLongestSide));
  if (match[3].length() > 0) header.rule = {match[3], line.origin};
}

}  // namespace

RleHeader read_rle_header(TextReader& text) {
  RleHeader header;
  while (true) {
    while (std::isspace(text.peek()) != 0) text.get();
    const bool size_line = !header.has_size_line && std::tolower(text.peek()) == 'x';
    if (!size_line && text.peek() != '#') return header;
    std::string place = text.place();
    const Sourced line{trimmed(text.get_line(kLongestLine)), std::move(place)};
    line.parse([&](const std::string& /*text*/) { (size_line ? read_size_line : read_comment)(line, header.pattern); });
    header.has_size_line = header.has_size_line || size_line;
  }
}

}  // namespace halocell
