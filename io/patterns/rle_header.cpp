// The lines of an RLE file that come before its cells.
#include <cctype>
#include <map>

#include "base/text.hpp"
#include "io/patterns/own_comments.hpp"
#include "io/patterns/rle.hpp"

namespace halocell::io {
namespace {

using HeaderFields = std::map<std::string, std::string>;

/// Where the key before the '=' at `equals` lies in a line in lower case: its start, at `from` or later, and its end.
std::pair<std::size_t, std::size_t> key_before(std::string_view line, std::size_t from, std::size_t equals) {
  std::size_t end = equals;
  while (end > from && std::isblank(static_cast<unsigned char>(line[end - 1])) != 0) --end;
  std::size_t start = end;
  while (start > from && (std::islower(static_cast<unsigned char>(line[start - 1])) != 0 || line[start - 1] == '_'))
    --start;
  return {start, end};
}

/// The values of a line like "x = 3, y = 3, rule = B3/S23:T9,9", by their keys in lower case. A value reaches to the
/// next key. A rule may have '=' in it, as a MAP's padding has, so a key after it must stand apart.
HeaderFields fields_of(std::string_view line) {
  const std::string lower = lower_case(line);
  const auto value_between = [&](std::size_t start, std::size_t end) {
    const std::string_view value = line.substr(start, end - start);
    return trimmed(value.substr(0, value.find_last_not_of(" \t,") + 1));
  };
  HeaderFields fields;
  std::string key;
  std::size_t start = 0;
  for (std::size_t equals = line.find('='); equals != std::string_view::npos; equals = line.find('=', equals + 1)) {
    const auto [key_start, key_end] = key_before(lower, start, equals);
    const bool stands_apart = key_start > start && key_start < key_end &&
                              std::string_view(" \t,").find(line[key_start - 1]) != std::string_view::npos;
    if (key == "rule" && (!stands_apart || line.substr(equals).starts_with("=="))) continue;
    if (start > 0) fields[key] = value_between(start, key_start);
    key = lower.substr(key_start, key_end - key_start);
    start = equals + 1;
  }
  if (start > 0) fields[key] = value_between(start, line.size());
  return fields;
}

/// "#CXRLE Pos=-7,12 Gen=300". Other words may follow a value.
void read_extension(const std::string& line, PatternHeader& header) {
  const HeaderFields fields = fields_of(line);
  if (fields.contains("pos")) {
    std::vector<std::string> words = words_of(fields.at("pos"));
    words.resize(2);
    header.position = {whole_number(words[kX], "Pos", -kFarthest, kFarthest),
                       whole_number(words[kY], "Pos", -kFarthest, kFarthest), 0};
  }
  if (fields.contains("gen")) {
    header.generation = whole_number(split(fields.at("gen"), " \t").front(), "Gen", 0, kMaxGenerations);
  }
}

void read_comment(const Sourced& line, PatternHeader& header) {
  if (lower_case(line.text).starts_with("#cxrle")) {
    read_extension(line.text, header);
  } else if (line.text.starts_with("#r ")) {  // XLife's way to give the rule.
    header.rule = {line.text.substr(3), line.origin};
  } else {
    read_own_comment(line.text, header);
  }
}

/// Other programs' keys, such as h, v or skip, are passed over, but not one that may be the rule's, misspelled.
bool may_hide_the_rule(const HeaderFields& fields) {
  return !fields.contains("rule") && std::ranges::any_of(fields, [](const auto& field) {
    const auto& [key, value] = field;
    return key.empty() || (key.starts_with('r') && !parse_number<double>(value)) ||
           value.find('/') != std::string::npos;
  });
}

void read_size_line(const Sourced& line, PatternHeader& header) {
  const HeaderFields fields = fields_of(line.text);
  if (!fields.contains("x") || !fields.contains("y") || may_hide_the_rule(fields)) {
    throw InputError("the header {} is not like 'x = 3, y = 3, rule = B3/S23'", in_quotes(line.text));
  }
  const auto side = [&](const std::string& key) { return whole_number(fields.at(key), key, 0, kLongestSide); };
  header.frame = Box::of_size({side("x"), side("y"), fields.contains("z") ? side("z") : 1});
  if (fields.contains("z")) header.dimensions = 3;
  if (fields.contains("rule") && !fields.at("rule").empty()) header.rule = {fields.at("rule"), line.origin};
}

/// "3D version=1 size=40 pos=19,18,18 gen=7". Gives the position, which counts from the grid's corner.
Point read_3d_line(const std::string& line, PatternHeader& header) {
  HeaderFields fields = fields_of(line);
  fields.insert({{"version", "1"}, {"gen", "0"}, {"pos", "0,0,0"}});
  if (fields["version"] != "1") throw InputError("version {} of RLE3 is unknown", in_quotes(fields["version"]));
  if (fields.contains("size")) {
    const Index side = whole_number(fields["size"], "size", 1, kLongestSide);
    header.grid = Grid{.size = {side, side, side}};
  }
  header.generation = whole_number(fields["gen"], "gen", 0, kMaxGenerations);
  const std::vector<std::string> numbers = words_of(fields["pos"]);
  if (numbers.size() != kAxes) throw InputError("pos must be three numbers, like pos=19,18,18");
  Point corner{};
  for (int axis = 0; axis < kAxes; ++axis) corner[axis] = whole_number(numbers[axis], "pos", 0, kLongestSide);
  return corner;
}

/// Comments and the size line, in any order.
RleHeader read_lines(TextReader& text, RleHeader header) {
  while (true) {
    const int first = text.skip_to_ink();
    const bool size_line = !header.has_size_line && std::tolower(first) == 'x';
    if (!size_line && first != '#') return header;
    const Sourced line = size_line ? text.get_whole_line("the header") : text.get_sourced_line();
    line.parse([&](const std::string& /*text*/) { (size_line ? read_size_line : read_comment)(line, header.pattern); });
    header.has_size_line = header.has_size_line || size_line;
  }
}

}  // namespace

RleHeader read_rle_header(TextReader& text) { return read_lines(text, {}); }

RleHeader read_rle3_header(TextReader& text) {
  RleHeader header = read_lines(text, {.pattern = {.dimensions = 3}});
  const Sourced line = text.get_sourced_line();
  header.pattern.rule = {"3D5..7/6", line.origin};  // Golly's default.
  const Point corner = line.parse([&](const std::string& words) { return read_3d_line(words, header.pattern); });
  header = read_lines(text, header);
  if (header.pattern.grid) header.pattern.position = corner - golly_origin(header.pattern.grid->size);
  const std::optional<Provenance>& provenance = header.pattern.provenance;
  if (!header.pattern.grid && provenance && provenance->plane) header.pattern.position = provenance->plane->corner;
  return header;
}

}  // namespace halocell::io
