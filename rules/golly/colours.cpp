#include "rules/golly/colours.hpp"

#include <algorithm>
#include <charconv>

namespace halocell::rules {
namespace {

void paint_live_states(std::vector<Colour>& colours, const Colour& first, const Colour& last) {
  const int steps = std::max(static_cast<int>(colours.size()) - 2, 1);
  for (int state = 1; state < std::ssize(colours); ++state) {
    for (std::size_t part = 0; part < first.size(); ++part) {
      colours[state][part] = static_cast<std::uint8_t>(first[part] + (last[part] - first[part]) * (state - 1) / steps);
    }
  }
}

/// Any text may follow them.
std::vector<std::uint8_t> leading_bytes(std::string_view line) {
  std::vector<std::uint8_t> bytes;
  for (const std::string_view word : words_in(line, " ,")) {
    std::uint8_t byte = 0;
    const std::from_chars_result result = std::from_chars(word.data(), word.data() + word.size(), byte);
    if (result.ec != std::errc{}) break;
    bytes.push_back(byte);
    if (result.ptr != word.data() + word.size()) break;
  }
  return bytes;
}

}  // namespace

std::vector<Colour> default_colours(int states) {
  std::vector<Colour> colours(states);
  paint_live_states(colours, {255, 0, 0}, {255, 255, 0});
  return colours;
}

std::vector<Colour> parse_colours(const RuleSection& section, int states) {
  if (section.lines.empty()) return {};
  std::vector<Colour> colours = default_colours(states);
  for (const RuleLine& line : section.lines) {
    const std::vector<std::uint8_t> bytes = leading_bytes(line.text);
    if (bytes.size() >= 6) {
      paint_live_states(colours, {bytes[0], bytes[1], bytes[2]}, {bytes[3], bytes[4], bytes[5]});
    } else if (bytes.size() >= 4 && bytes[0] < states) {
      colours[bytes[0]] = {bytes[1], bytes[2], bytes[3]};
    }
  }
  return colours;
}

}  // namespace halocell::rules
