// The options of pictures and films.
#include <fmt/ranges.h>

#include <cmath>

#include "io/images/palette.hpp"
#include "simulation/options/run_options.hpp"
#include "simulation/outputs/output_request.hpp"

namespace halocell::api {
namespace {

ValueType<std::array<double, 2>> value_range() {
  return {"two numbers, the lower first, like 0,0.5",
          [](const std::string& text) {
            const std::vector<std::string> ends = split(text, ",");
            const std::array range{parse_number<double>(ends.front()).value_or(NAN),
                                   parse_number<double>(ends.back()).value_or(NAN)};
            return ends.size() == 2 && std::isfinite(range[0]) && std::isfinite(range[1]) && range[0] < range[1]
                       ? std::optional(range)
                       : std::nullopt;
          },
          [](const std::array<double, 2>& range) { return fmt::format("{},{}", range[0], range[1]); }};
}

ValueType<std::string> palette_text() {
  ValueType<std::string> type = any_text();
  type.parse = [](const std::string& text) {
    io::parse_palette(text);
    return std::optional(text);
  };
  return type;
}

}  // namespace

OptionGroup picture_options(Outputs& outputs) {
  PictureStyle& style = outputs.style;
  return {"Pictures and films",
          {row({"picture-size", "PIXELS", "Scale a picture down to at most this side. Default: 2048."},
               outputs.picture_size, whole<Index>(1, simulation::kLongestPictureSide)),
           row({"show", "NAME", "The field or observable of a C++ rule that pictures show. Default: its PICTURE."},
               outputs.show, any_text()),
           row({"colour-range", "LOW,HIGH",
                "The values at the ends of the colour scale. Default: the rule's, else the picture's or film's own."},
               outputs.colour_range, value_range()),
           row({"palette", "COLOURS",
                fmt::format("{}; or a list, as black,ff8c00,white or 0=black,7=red.",
                            fmt::join(io::palette_names(), ", "))},
               style.palette, palette_text()),
           row({"background", "NAME", "A layer or field to draw in grey where what is shown is 0."}, style.background,
               any_text()),
           row({"colour-bar", "", "Add a scale of the colours, or a legend."}, style.colour_bar, on_or_off()),
           row({"enlarge", "N",
                "Draw N x N pixels for each. Default: 1, but up to 512 a side with a colour bar or in a film."},
               style.enlarge, whole<Index>(1, simulation::kLongestEnlargedSide)),
           row({"show-replica", "N", "The replica that pictures show, from 0."}, style.replica,
               whole<Index>(0, kMaxReplicas - 1)),
           row({"frame-rate", "N", "A film's frames in a second. Default: 10."}, style.frame_rate, number(0.01, 120))}};
}

}  // namespace halocell::api
