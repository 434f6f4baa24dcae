// The options of pictures and films.
#include <cmath>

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

}  // namespace

OptionGroup picture_options(Outputs& outputs) {
  return {"Pictures",
          {row({"picture-size", "PIXELS", "Scale a picture down to at most this side. Default: 2048."},
               outputs.picture_size, whole<Index>(1, simulation::kLongestPictureSide)),
           row({"show", "NAME", "The field or observable of a C++ rule that pictures show. Default: its PICTURE."},
               outputs.show, any_text()),
           row({"colour-range", "LOW,HIGH",
                "The values at the ends of the colour scale. Default: the rule's, else the picture's own."},
               outputs.colour_range, value_range())}};
}

}  // namespace halocell::api
