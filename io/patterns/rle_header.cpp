// The lines of an RLE file that come before its cells.
#include <cctype>
#include <map>

#include "base/text.hpp"
#include "io/patterns/rle.hpp"

namespace halocell::io {
namespace {

using HeaderFields = std::map<std::string, std::string>;

/// The values of a line like "x = 3, y = 3, rule = B3/S23:T9,9", by their keys in lower case. A value reaches to the
/// next key, and a rule, which may have '=' in it, to the line's end.
HeaderFields fields_of(std::string_view line) {
  const std::string lower = lower_case(line);
  const auto value_between = [&](std::size_t start, std::size_t end) {
    const std::string_view value = line.substr(start, end - start);
    return trimmed(value.substr(0, value.find_last_not_of(" \t,") + 1));
  };
  HeaderFields fields;
  std::string key;
  std::size_t start = 0;
  for (std::size_t equals = 0; key != "rule" && (equals = line.find('=', start)) != std::string_view::npos;) {
    const std::string_view before = std::string_view(lower).substr(start, equals - start);
    const std::size_t key_end = before.find_last_not_of(" \t") + 1;
    const std::size_t key_start = before.substr(0, key_end).find_last_not_of("abcdefghijklmnopqrstuvwxyz") + 1;
    if (start > 0) fields[key] = value_between(start, start + key_start);
    key = before.substr(key_start, key_end - key_start);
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
  } else if (line.text.starts_with("#C " + std::string(kProvenanceMark))) {
    header.provenance = parse_provenance(line.text.substr(3));
  } else if (line.text.starts_with(kGridComment)) {
    const std::vector<std::string> words = split(line.text.substr(kGridComment.size()), " ");
    header.grid = {parse_extents(words.front(), header.dimensions, "size"),
                   parse_boundaries(words.back(), header.dimensions)};
  }
}

void read_size_line(const Sourced& line, PatternHeader& header) {
  const HeaderFields fields = fields_of(line.text);
  const bool all_known = fields.size() == 2 + fields.count("z") + fields.count("rule");
  if (line.text.size() >= TextReader::kLongestLine || !fields.contains("x") || !fields.contains("y") || !all_known) {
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
    constexpr std::size_t kLongestComment = 1 << 16;
    const Sourced line{trimmed(text.get_line(size_line ? TextReader::kLongestLine : kLongestComment)), text.place()};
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
