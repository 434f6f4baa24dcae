#include "io/rasters/netcdf_place.hpp"

#include "base/text.hpp"
#include "io/rasters/grid_mapping.hpp"
#include "io/rasters/value_coding.hpp"

namespace halocell::io {
namespace {

std::optional<NetcdfVariable> coordinate_of(const NetcdfVariable& variable, const NetcdfDimension& dimension) {
  const std::optional<NetcdfVariable> found = variable.sibling(dimension.name);
  if (!found || !found->type()) return std::nullopt;
  const std::vector<NetcdfDimension> own = found->dimensions();
  return own.size() == 1 && own[0].name == dimension.name && own[0].length == dimension.length ? found : std::nullopt;
}

bool is_longitude(const NetcdfVariable& coordinate) {
  if (coordinate.text("standard_name") == "projection_x_coordinate") return false;
  const std::string name = lower_case(coordinate.name());
  const std::string units = replaced(replaced(lower_case(coordinate.text("units")), "degrees", "degree"), "_", "");
  return name == "lon" || name == "longitude" || units == "degreeeast" || units == "degreee" ||
         coordinate.text("standard_name") == "longitude";
}

/// The middles of the cells along one axis.
struct Spacing {
  double first = 0;
  double step = 0;
  bool is_even = false;
};

Spacing spacing_of(const NetcdfVariable& coordinate, Index length) {
  constexpr Index kSamples = 64;
  if (length < 2) return {};
  const ValueCoding coding{.stored = coordinate.type().value_or(FieldType{}),
                           .scale = coordinate.number("scale_factor").value_or(1),
                           .offset = coordinate.number("add_offset").value_or(0)};
  const auto at = [&](Index i) {
    std::array<char, sizeof(double)> bytes{};
    double value = 0;
    coordinate.read({static_cast<std::size_t>(i)}, {1}, bytes.data());
    coding.decode(bytes.data(), 0, {&value, 1});
    return value;
  };
  const double first = at(0);
  const double last = at(length - 1);
  const double step = (last - first) / real(length - 1);
  const double rounding = coding.stored == FieldType{FieldType::kReal, 4} ? 0x1p-23 : 0;
  const double tolerance = std::abs(step) / 20 + rounding * std::max(std::abs(first), std::abs(last));
  bool is_even = std::isfinite(step) && step != 0;
  for (Index i = 1; is_even && i < length; i += ceil_div(length, kSamples))
    is_even = std::abs(at(i) - (first + real(i) * step)) <= tolerance;
  return {first, step, is_even};
}

}  // namespace

std::optional<int> netcdf_axis(const NetcdfVariable& variable, const NetcdfDimension& dimension) {
  const std::optional<NetcdfVariable> coordinate = coordinate_of(variable, dimension);
  if (!coordinate) return std::nullopt;
  const std::string name = lower_case(dimension.name);
  const std::string axis = lower_case(coordinate->text("axis"));
  const std::string meaning = coordinate->text("standard_name");
  if (axis == "x" || name == "x" || meaning == "projection_x_coordinate" || is_longitude(*coordinate)) return kX;
  if (axis == "y" || name == "y" || meaning == "projection_y_coordinate" || meaning == "latitude" || name == "lat" ||
      name == "latitude" || coordinate->text("units") == "degrees_north")
    return kY;
  return std::nullopt;
}

NetcdfPlace netcdf_place(const NetcdfFile& file, const NetcdfVariable& variable, const NetcdfDimension& x,
                         const NetcdfDimension& y) {
  const std::optional<NetcdfVariable> columns = coordinate_of(variable, x);
  const std::optional<NetcdfVariable> rows = coordinate_of(variable, y);
  // GDAL writes the last row first, even of a picture that lies nowhere.
  if (!rows) return {.is_south_first = !file.global().text("GDAL").empty()};
  const Spacing down = spacing_of(*rows, y.length);
  NetcdfPlace place{.is_south_first = down.step > 0};
  if (!columns || !down.is_even) return place;
  const Spacing across = spacing_of(*columns, x.length);
  if (!across.is_even) return place;
  const double height = std::abs(down.step);
  const double north = std::max(down.first, down.first + real(y.length - 1) * down.step) + height / 2;
  place.georeference = in_its_system({{across.first - across.step / 2, across.step, 0, north, 0, -height}}, variable,
                                     is_longitude(*columns), columns->text("units"));
  return place;
}

}  // namespace halocell::io
