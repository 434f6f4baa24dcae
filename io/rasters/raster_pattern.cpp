#include "io/rasters/raster_pattern.hpp"

#include <cmath>

#include "base/text.hpp"
#include "io/rasters/tiff_output.hpp"
#include "plan/field_tile.hpp"
#include "plan/problem.hpp"

namespace halocell::io {
namespace {

/// Its bands are as large as a tile of doubles.
constexpr CellFormat kRasterValues = CellFormat::of_words(2);

/// The first value that is not `usual`, or else that.
double first_value_but(const Raster& raster, double usual) {
  constexpr Index kCellsAtOnce = 1 << 16;
  const Box whole = Box::of_size(raster.shape().size);
  const Index width = std::min(whole.extent(kX), kCellsAtOnce);
  const Index height = kCellsAtOnce / width;
  std::vector<double> values;
  for (Index z = 0; z < whole.high[kZ]; ++z) {
    for (Index y = 0; y < whole.high[kY]; y += height) {
      for (Index x = 0; x < whole.high[kX]; x += width) {
        const Box box = whole.intersection(Box::rectangle(x, y, width, height).slice(z));
        values.resize(box.cells());
        raster.read(box, 0, values);
        const auto found = std::ranges::find_if(values, [&](double value) { return value != usual; });
        if (found != values.end()) return *found;
      }
    }
  }
  return usual;
}

/// The values that stand for the states 0 and 1, if they are others than those.
std::optional<std::array<double, 2>> two_values_of(const Raster& raster) {
  const RasterShape& shape = raster.shape();
  if (shape.type.kind != FieldType::kUnsigned)
    return first_value_but(raster, 1) == -1 ? std::optional(std::array{-1.0, 1.0}) : std::nullopt;
  const double white = shape.white.value_or(std::ldexp(1, 8 * shape.type.bytes) - 1);
  return white > 1 && first_value_but(raster, 0) == white ? std::optional(std::array{0.0, white}) : std::nullopt;
}

bool has_two_states(const Field& field) {
  return field.type.kind == FieldType::kBool || (field.range && *field.range == ir::Range{0, 1});
}

class RasterPattern final : public Pattern {
 public:
  RasterPattern(std::string source, const Rule* rule) : source_(std::move(source)) {
    const int dimensions = rule != nullptr ? rule->dimensions() : 2;
    std::unique_ptr<Raster> raster = open_raster(source_, dimensions);
    const RasterShape shape = raster->shape();
    header_ = {.grid = Grid{.size = shape.size},
               .frame = Box::of_size(shape.size),
               .frame_is_exact = true,
               .dimensions = stored_axes(shape.size, dimensions),
               .georeference = shape.georeference};
    const FieldRule* fields = rule != nullptr ? as_field_rule(*rule) : nullptr;
    if (fields != nullptr) fields_ = fields->fields();
    if (add_named_bands(shape.band_names, dimensions)) return;
    if (shape.frames > 1) {
      throw InputError("{} has {} {}, and a start is one grid{}", source_, shape.frames,
                       shape.band_names.empty() ? "frames" : "bands",
                       shape.band_names.empty() ? "" : fmt::format(": choose one, as in {}:1", source_));
    }
    parts_.push_back({std::move(raster)});
    if (fields != nullptr && fields_.front().length == 0 && !(fields->program().has_from_state && fields_.size() > 1))
      header_.given_fields = 1;
  }

  const PatternHeader& header() const override { return header_; }

  void read(const Rule& rule, const Point& offset, const Box& wanted, const TileSink& sink) const override {
    const bool has_fields = header_.given_fields != 0;
    const CellFormat format = has_fields ? CellFormat::of_words(words_before(fields_)) : CellFormat{rule.planes()};
    std::vector<double> values;
    const Box common = wanted.intersection(header_.frame.shifted(offset));
    for_each_band(common, has_fields && format.planes > 2 ? format : kRasterValues, [&](const Box& box) {
      Tile tile(box, format);
      values.resize(box.cells());
      for (const Part& part : parts_) {
        const Box cells = box.shifted(offset * -1);
        part.raster->read(cells, 0, values);
        if (const auto gap = std::ranges::find_if(values, [](double v) { return std::isnan(v); }); gap != values.end())
          fail(cells, gap - values.begin(), "has no data, and a start needs every cell");
        const bool is_binary = has_fields        ? has_two_states(fields_[part.field])
                               : fields_.empty() ? rule.states() == 2
                                                 : has_two_states(fields_.front());
        if (is_binary) to_two_states(part, cells, values);
        has_fields ? write_part(part, cells, values, tile) : write_states(rule, cells, values, tile);
      }
      sink(tile);
    });
  }

 private:
  /// It gives the states, or one element of a field.
  struct Part {
    std::unique_ptr<Raster> raster;
    std::size_t field = 0;
    int element = 0;
    mutable bool is_surveyed = false;
    mutable std::optional<std::array<double, 2>> two_values = {};
  };

  /// False unless the bands are whole fields, under the names that halocell gives them.
  bool add_named_bands(const std::vector<std::string>& bands, int dimensions) {
    std::vector<std::pair<std::string, Part>> found;
    for (std::size_t field = 0; field < fields_.size(); ++field) {
      const std::vector<std::string> names = band_names_of(fields_[field]);
      if (!std::ranges::all_of(names, [&](const std::string& name) { return std::ranges::count(bands, name) == 1; }))
        continue;
      for (int i = 0; i < std::ssize(names); ++i) found.emplace_back(names[i], Part{nullptr, field, i});
    }
    if (found.empty() || found.size() != bands.size()) return false;
    for (auto& [name, part] : found) {
      part.raster = open_raster(bands.size() == 1 ? source_ : source_ + ":" + name, dimensions);
      header_.given_fields |= FieldSet{1} << part.field;
      parts_.push_back(std::move(part));
    }
    return true;
  }

  [[noreturn]] void fail(const Box& box, Index index, std::string_view cause) const {
    const Index row = index / box.extent(kX);
    const Point cell = box.low + Point{index % box.extent(kX), row % box.extent(kY), row / box.extent(kY)};
    throw InputError("{}: the cell at ({}) {}", source_, format_point(cell, header_.dimensions), cause);
  }

  void to_two_states(const Part& part, const Box& cells, std::span<double> values) const {
    if (!std::exchange(part.is_surveyed, true)) part.two_values = two_values_of(*part.raster);
    if (!part.two_values) return;
    const auto [low, high] = *part.two_values;
    for (Index i = 0; i < std::ssize(values); ++i) {
      if (values[i] != low && values[i] != high)
        fail(cells, i, fmt::format("is {}, and for two states all must be {} or {}", values[i], low, high));
      values[i] = values[i] == high ? 1 : 0;
    }
  }

  void write_states(const Rule& rule, const Box& cells, std::span<const double> values, Tile& tile) const {
    std::vector<State> row(cells.extent(kX));
    const int states = rule.states();
    Index i = 0;
    for_each_row(tile.box(), [&](Index y, Index z) {
      for (State& state : row) {
        if (!(values[i] >= 0 && values[i] < states && static_cast<State>(values[i]) == values[i]))
          fail(cells, i, fmt::format("is {}, but {} has only the states 0 to {}", values[i], rule.name(), states - 1));
        state = static_cast<State>(values[i++]);
      }
      tile.write_row(y, z, row);
    });
  }

  void write_part(const Part& part, const Box& cells, std::span<const double> values, Tile& tile) const {
    const Field& field = fields_[part.field];
    const int plane = words_before(fields_, part.field) + part.element * field.type.words();
    const double white = field.type.kind == FieldType::kReal ? part.raster->shape().white.value_or(1) : 1;
    Index i = 0;
    for_each_point(tile.box(), [&](const Point& cell) {
      const std::optional<std::uint64_t> bits = stored_bits(field.type, values[i] / white);
      if (!bits) fail(cells, i, fmt::format("is {}, which {} cannot hold", values[i], field.declaration()));
      set_value(tile, plane, field.type, cell, *bits);
      ++i;
    });
  }

  std::string source_;
  PatternHeader header_;
  Fields fields_;
  std::vector<Part> parts_;
};

}  // namespace

std::unique_ptr<Pattern> open_raster_pattern(const std::string& source, const Rule* rule) {
  return std::make_unique<RasterPattern>(source, rule);
}

}  // namespace halocell::io
