// One variable of a NetCDF file as a raster.
#include <fmt/ranges.h>

#include <cfloat>
#include <functional>
#include <numeric>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/rasters/formats.hpp"
#include "io/rasters/netcdf_place.hpp"
#include "io/rasters/value_coding.hpp"
#include "plan/problem.hpp"

namespace halocell::io {
namespace {

/// Those with numbers over a grid, but for the ones that describe another's coordinates.
std::vector<std::string> grid_variables(const NetcdfFile& file, int dimensions) {
  std::set<std::string> helpers;
  for (const NetcdfVariable& variable : file.variables()) {
    for (const std::string& name : split(variable.text("coordinates") + " " + variable.text("bounds"), " "))
      helpers.insert(name);
  }
  std::vector<std::string> names;
  for (const NetcdfVariable& variable : file.variables()) {
    const std::vector<NetcdfDimension> own = variable.dimensions();
    const std::string name = variable.name();
    if (variable.type() && std::ssize(own) >= std::min(dimensions, 2) && own[0].name != name && !helpers.contains(name))
      names.push_back(name);
  }
  return names;
}

NetcdfVariable chosen_variable(const NetcdfFile& file, const std::string& part, int dimensions) {
  std::vector<std::string> names = grid_variables(file, dimensions);
  if (const auto found = file.find(part.empty() && names.size() == 1 ? names.front() : part)) return *found;
  std::ranges::transform(names, names.begin(), in_quotes);
  const std::string listed = names.empty() ? "none outside its groups" : fmt::to_string(fmt::join(names, ", "));
  if (part.empty()) throw InputError("name a variable after a colon. Those over a grid are: {}", listed);
  throw InputError("it has no variable {}. Those over a grid are: {}", in_quotes(part), listed);
}

void add_valid_range(const NetcdfVariable& variable, const std::function<long double(long double)>& as_stored,
                     ValueCoding& coding) {
  const auto bound = [&](const char* name, bool is_low, std::size_t place) {
    const std::vector<long double> numbers = variable.numbers(name);
    if (place >= numbers.size()) return;
    // A real bound on packed integers is one on the values that they stand for.
    const bool is_unpacked = coding.stored.kind != FieldType::kReal && coding.value_type() != coding.stored &&
                             variable.type_of(name).value_or(FieldType{}).kind == FieldType::kReal;
    auto value = static_cast<double>(is_unpacked ? std::round((numbers[place] - coding.offset) / coding.scale)
                                                 : as_stored(numbers[place]));
    if (coding.stored == FieldType{FieldType::kReal, 4} && std::abs(value) <= FLT_MAX)
      value = static_cast<float>(value);
    (is_low != (is_unpacked && coding.scale < 0) ? coding.lowest : coding.highest) = value;
  };
  bound("valid_min", true, 0);
  bound("valid_max", false, 0);
  bound("valid_range", true, 0);
  bound("valid_range", false, 1);
}

ValueCoding coding_of(const NetcdfVariable& variable) {
  const std::optional<FieldType> type = variable.type();
  if (!type) throw InputError("its variable {} does not hold numbers", in_quotes(variable.name()));
  ValueCoding coding{.stored = *type,
                     .missing = variable.numbers("_FillValue"),
                     .scale = variable.number("scale_factor").value_or(1),
                     .offset = variable.number("add_offset").value_or(0)};
  // A byte has no value to spare.
  if (const auto unwritten = coding.missing.empty() && type->bytes > 1 ? variable.fill_value() : std::nullopt)
    coding.missing = {*unwritten};
  std::ranges::copy(variable.numbers("missing_value"), std::back_inserter(coding.missing));
  if (const auto mark = parse_number<long double>(variable.text("missing_value"))) coding.missing.push_back(*mark);
  const bool is_unsigned = type->kind == FieldType::kSigned && lower_case(variable.text("_Unsigned")) == "true";
  if (is_unsigned) coding.stored.kind = FieldType::kUnsigned;
  const auto as_stored = [&](long double number) {
    return is_unsigned && number < 0 ? number + std::ldexp(1.0L, 8 * type->bytes) : number;
  };
  std::ranges::transform(coding.missing, coding.missing.begin(), as_stored);
  add_valid_range(variable, as_stored, coding);
  return coding;
}

class NetcdfRaster final : public Raster {
 public:
  NetcdfRaster(const std::filesystem::path& path, const std::string& part, int dimensions)
      : file_(path),
        variable_(chosen_variable(file_, part, dimensions)),
        dimensions_(variable_.dimensions()),
        coding_(coding_of(variable_)),
        chunk_(variable_.chunk()) {
    shape_.type = coding_.value_type();
    assign_axes(dimensions);
    if (axes_.size() < 2) return;
    NetcdfPlace place = netcdf_place(file_, variable_, dimensions_[axes_[kX]], dimensions_[axes_[kY]]);
    is_south_first_ = place.is_south_first;
    shape_.georeference = std::move(place.georeference);
  }

  const RasterShape& shape() const override { return shape_; }

  void read(const Box& box, Index frame, std::span<double> values) const override {
    std::vector<std::size_t> start(dimensions_.size(), 0);
    std::vector<std::size_t> count(dimensions_.size(), 1);
    if (frame_axis_) start[*frame_axis_] = frame;
    for (int axis = 0; axis < std::ssize(axes_); ++axis) {
      start[axes_[axis]] = axis == kY && is_south_first_ ? shape_.size[kY] - box.high[kY] : box.low[axis];
      count[axes_[axis]] = box.extent(axis);
    }
    Point strides{};
    for (int axis = 0; axis < std::ssize(axes_); ++axis) {
      strides[axis] = coding_.stored.bytes;
      for (std::size_t i = axes_[axis] + 1; i < count.size(); ++i) strides[axis] *= static_cast<Index>(count[i]);
    }
    cache_chunks_for(box);
    std::vector<char> numbers(box.cells() * coding_.stored.bytes);
    variable_.read(start, count, numbers.data());
    for_each_row(box, [&](Index y, Index z) {
      const Index row = is_south_first_ ? box.high[kY] - 1 - y : y - box.low[kY];
      coding_.decode(&numbers[row * strides[kY] + (z - box.low[kZ]) * strides[kZ]], strides[kX],
                     values.subspan(box.index_of({box.low[kX], y, z}), box.extent(kX)));
    });
  }

 private:
  /// From the last dimension back they are x, y, z and the frames, but for those that say they are x and y. Spare ones
  /// of length 1 are passed over.
  void assign_axes(int dimensions) {
    std::vector<std::size_t> order(dimensions_.size());
    std::iota(order.begin(), order.end(), 0);
    const auto find = [&](int axis) {
      return std::ranges::find(order, axis, [&](std::size_t i) { return netcdf_axis(variable_, dimensions_[i]); });
    };
    if (dimensions > 1 && find(kX) != order.end() && find(kY) != order.end()) {
      for (const int axis : {kY, kX}) std::rotate(find(axis), find(axis) + 1, order.end());
    }
    while (std::ssize(order) > dimensions) {
      const auto spare = std::ranges::find(order, 1, [&](std::size_t i) { return dimensions_[i].length; });
      if (spare >= order.end() - std::min(dimensions, 2)) break;
      order.erase(spare);
    }
    check_axes(std::ssize(order), dimensions);
    axes_.assign(order.rbegin(), order.rbegin() + std::min<Index>(dimensions, std::ssize(order)));
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) shape_.size[axis] = dimensions_[axes_[axis]].length;
    if (order.size() == axes_.size()) return;
    frame_axis_ = order.front();
    shape_.frames = dimensions_[order.front()].length;
  }

  void check_axes(Index count, int dimensions) const {
    std::vector<std::string> sides;
    bool fits = count >= 1 && count <= dimensions + 1;
    double cells = 1;
    for (const NetcdfDimension& dimension : dimensions_) {
      sides.push_back(fmt::format("{} = {}", in_quotes(dimension.name), dimension.length));
      fits = fits && dimension.length >= 1 && dimension.length <= kLongestSide;
      cells *= real(dimension.length);
    }
    if (fits && cells <= real(kMaxCells)) return;
    throw InputError("its variable {} is shaped ({}), which is no grid of {}, or series of them",
                     in_quotes(variable_.name()), fmt::join(sides, ", "), counted(dimensions, "dimension"));
  }

  /// Room for two rows of chunks across the box, since a file that starts in the south is met against its order.
  void cache_chunks_for(const Box& box) const {
    constexpr double kMaxChunkCacheBytes = 1 << 30;
    if (chunk_.empty()) return;
    const auto across = [&](int axis) {
      const auto side = static_cast<Index>(chunk_[axes_[axis]]);
      return ceil_div(box.high[axis], side) - box.low[axis] / side;
    };
    // A chunk of several slices is met again by the next slice, after all the others beside it.
    const bool is_deep = axes_.size() == kAxes && chunk_[axes_[kZ]] > 1;
    const Index chunks = across(kX) * (is_deep ? across(kY) + 1 : 2);
    if (chunks <= cached_chunks_) return;
    cached_chunks_ = chunks;
    double bytes = coding_.stored.bytes;
    for (const std::size_t side : chunk_) bytes *= static_cast<double>(side);
    const double room = std::min(real(chunks) * bytes, std::max(bytes, kMaxChunkCacheBytes));
    variable_.cache_chunks(std::min<Index>(chunks, 1 << 16), static_cast<std::size_t>(room));
  }

  NetcdfFile file_;
  NetcdfVariable variable_;
  std::vector<NetcdfDimension> dimensions_;
  ValueCoding coding_;
  std::vector<std::size_t> chunk_;
  /// The dimensions that are x, y and z.
  std::vector<std::size_t> axes_;
  std::optional<std::size_t> frame_axis_;
  bool is_south_first_ = false;
  RasterShape shape_;
  mutable Index cached_chunks_ = 0;
};

}  // namespace

std::unique_ptr<Raster> open_netcdf_raster(const std::filesystem::path& path, const std::string& part, int dimensions) {
  return std::make_unique<NetcdfRaster>(path, part, dimensions);
}

}  // namespace halocell::io
