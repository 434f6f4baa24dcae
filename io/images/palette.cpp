#include "io/images/palette.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell::io {
namespace {

using NamedText = std::pair<std::string_view, std::string_view>;

/// The first four are nine stops each of the scales by Nathaniel Smith and Stefan van der Walt (CC0).
constexpr std::array<NamedText, 9> kNamedPalettes{{
    {"viridis", "440154,472d7b,3b528b,2c728e,21918c,28ae80,5ec962,addc30,fde725"},
    {"inferno", "000004,210c4a,57106e,8a226a,bc3754,e45a31,f98e09,f9cb35,fcffa4"},
    {"magma", "000004,1d1147,51127c,832681,b73779,e75263,fc8961,fec488,fcfdbf"},
    {"plasma", "0d0887,4c02a1,7e03a8,aa2395,cc4778,e66c5c,f89540,fdc527,f0f921"},
    {"grey", "black,white"},
    {"blue-red", "143c96,6ea5d7,fafafa,eb8764,a01423"},
    {"hue", "e04040,e0e040,40e040,40e0e0,4040e0,e040e0,e04040"},
    {"classes",
     "0=202028,1=3c78d8,2=f0a020,3=30a860,4=d83838,5=9060c8,6=50d0e0,7=f0e850,8=f090c0,9=905830,10=a8e080,"
     "11=b0b0b0,12=107078,13=f8d0a0,14=801858,15=b0c8f8,16=787818"},
    {"grains", "0=black"},
}};

constexpr std::array<NamedText, 13> kNamedColours{{{"black", "000000"},
                                                   {"white", "ffffff"},
                                                   {"grey", "808080"},
                                                   {"red", "ff0000"},
                                                   {"green", "008000"},
                                                   {"blue", "0000ff"},
                                                   {"yellow", "ffff00"},
                                                   {"cyan", "00ffff"},
                                                   {"magenta", "ff00ff"},
                                                   {"orange", "ffa500"},
                                                   {"purple", "800080"},
                                                   {"brown", "a52a2a"},
                                                   {"pink", "ffc0cb"}}};

Colour unpacked_colour(std::uint64_t bits) {
  return {static_cast<std::uint8_t>(bits >> 16), static_cast<std::uint8_t>(bits >> 8), static_cast<std::uint8_t>(bits)};
}

/// Each step can be undone within 24 bits, so numbers that agree above those never collide.
Colour grain_colour(Index number) {
  constexpr std::uint64_t kMask = 0xFFFFFF;
  auto bits = static_cast<std::uint64_t>(number);
  bits += (bits >> 24) * 0x9E3779B97F4A7C15 >> 40;
  for (const std::uint64_t odd : {0x9E3779, 0x85EBCB, 0xC2B2AF}) {
    bits = bits * odd & kMask;
    bits ^= bits >> 12;
  }
  return unpacked_colour(bits);
}

Colour parse_colour(std::string_view text) {
  const auto* named = std::ranges::find(kNamedColours, text, &NamedText::first);
  std::string_view digits = named != kNamedColours.end() ? named->second : text;
  digits.remove_prefix(digits.starts_with('#') ? 1 : digits.starts_with("0x") ? 2 : 0);
  // Three digits without their # would make a colour of each number in "255,128,000".
  const bool is_short = digits.size() == 3 && text.starts_with('#');
  if ((digits.size() != 6 && !is_short) || digits.find_first_not_of("0123456789abcdef") != std::string_view::npos) {
    throw InputError("{} is no colour: write one like #228b22 or 228b22, or one of {}", in_quotes(text),
                     fmt::join(std::views::keys(kNamedColours), ", "));
  }
  std::string full;
  for (const char digit : digits) full.append(is_short ? 2 : 1, digit);
  return unpacked_colour(std::stoull(full, nullptr, 16));
}

Palette parse_colour_list(std::string_view text) {
  Palette palette{.kind = text.find('=') == std::string_view::npos ? Palette::kScale : Palette::kClasses};
  for (const std::string& item : split(text, ",")) {
    if (palette.kind == Palette::kScale) {
      palette.stops.push_back(parse_colour(item));
      continue;
    }
    const std::vector<std::string> sides = split(item, "=");
    const std::optional<Index> number = parse_integer(sides.front());
    if (sides.size() != 2 || !number)
      throw InputError("each class of a palette is a whole number and a colour, like 3=red, not {}", in_quotes(item));
    if (!palette.chosen.emplace(*number, parse_colour(sides.back())).second)
      throw InputError("the palette gives {} two colours", *number);
  }
  return palette;
}

}  // namespace

Colour Palette::colour_of(double value, const ValueRange& range) const {
  if (!std::isfinite(value)) return {255, 0, 255};
  if (kind != kScale) {
    const auto found = chosen.find(class_of(value));
    return found != chosen.end() ? found->second : grain_colour(class_of(value));
  }
  // Halves, so that the widest range does not overflow.
  const double width = range.high / 2 - range.low / 2;
  const double share = width > 0 ? std::clamp((value / 2 - range.low / 2) / width, 0.0, 1.0) : 0;
  const double place = share * real(std::ssize(stops) - 1);
  const Index below = std::min(static_cast<Index>(place), std::ssize(stops) - 2);
  Colour colour;
  for (std::size_t i = 0; i < colour.size(); ++i)
    colour[i] =
        static_cast<std::uint8_t>(std::lround(std::lerp(stops[below][i], stops[below + 1][i], place - real(below))));
  return colour;
}

Index class_of(double value) {
  return std::llround(std::abs(value) < 0x1p63 ? value : std::remainder(value, 0x1p63 - 1024));
}

std::vector<std::string_view> palette_names() {
  const auto names = std::views::keys(kNamedPalettes);
  return {names.begin(), names.end()};
}

Palette parse_palette(std::string_view text) {
  const std::string name = replaced(lower_case(trimmed(text)), "gray", "grey");
  if (name.find_first_of(",=") != std::string::npos) return parse_colour_list(name);
  const auto* named = std::ranges::find(kNamedPalettes, name, &NamedText::first);
  if (named == kNamedPalettes.end()) {
    throw InputError("there is no palette {}: give one of {}, or a list of colours like black,ff8c00,white",
                     in_quotes(text), fmt::join(palette_names(), ", "));
  }
  Palette palette = parse_colour_list(named->second);
  palette.diverges = name == "blue-red";
  if (name == "grains") palette.kind = Palette::kGrains;
  return palette;
}

}  // namespace halocell::io
