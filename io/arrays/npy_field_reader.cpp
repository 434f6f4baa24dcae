// A .npy array of the values of a rule's fields.
#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"
#include "io/arrays/npy.hpp"
#include "io/arrays/npy_file.hpp"
#include "plan/field_tile.hpp"

namespace halocell::io {
namespace {

class FieldArray final : public Pattern {
 public:
  /// `axes` are those of the array's shape that are the grid's. A plain array gives the field `plain`.
  FieldArray(NpyFile file, const FieldRule& rule, std::size_t axes, std::size_t plain)
      : file_(std::move(file)), fields_(rule.fields()) {
    const NpyFile::Sheet whole = file_.sheet(axes);
    header_ = file_.header_of(whole);
    if (!file_.is_structured()) {
      add_plain(whole, plain);
      return;
    }
    layers_.push_back({whole, {}});
    for (const NpyFile::Column& column : file_.columns()) {
      const auto field = std::ranges::find(fields_, column.field.name, &Field::name);
      if (field == fields_.end() || field->length != column.field.length) {
        file_.fail(fmt::format("it has {}, and the fields of {} are {}", in_quotes(column.field.declaration()),
                               rule.name(), describe(fields_)));
      }
      for (int i = 0; i < field->elements(); ++i) add(column, i, field - fields_.begin(), i);
    }
  }

  const PatternHeader& header() const override { return header_; }
  Box live_box(const Rule& /*rule*/) const override { return header_.frame; }

  void read(const Rule& /*rule*/, const Point& offset, const Box& wanted, const TileSink& sink) const override {
    const CellFormat format = CellFormat::of_words(words_before(fields_));
    file_.for_each_tile(wanted.intersection(header_.frame.shifted(offset)), format, [&](const Box& box) {
      Tile tile(box, format);
      for (const Layer& layer : layers_) read_layer(layer, offset, tile);
      sink(tile);
    });
  }

 private:
  struct Value {
    NpyFile::Column column;
    std::size_t field;
    int plane;
  };

  struct Layer {
    NpyFile::Sheet sheet;
    std::vector<Value> values;
  };

  /// The column's value at `place` is this element of the field.
  void add(NpyFile::Column column, int place, std::size_t field, int element) {
    column.offset_bytes += Index{place} * column.field.type.bytes;
    layers_.back().values.push_back(
        {column, field, words_before(fields_, field) + element * fields_[field].type.words()});
    header_.given_fields |= FieldSet{1} << field;
  }

  /// The last axis of a field that is an array runs fastest, or in Fortran order slowest.
  void add_plain(NpyFile::Sheet sheet, std::size_t field) {
    const int elements = fields_[field].elements();
    if (!file_.by_columns()) sheet.item_bytes *= elements;
    for (int i = 0; i < elements; ++i) {
      if (i == 0 || file_.by_columns()) layers_.push_back({sheet, {}});
      add(file_.columns().front(), file_.by_columns() ? 0 : i, field, i);
      sheet.offset_bytes += header_.frame.cells() * sheet.item_bytes;
    }
  }

  void read_layer(const Layer& layer, const Point& offset, Tile& tile) const {
    const int along = file_.line_axis(layer.sheet);
    file_.for_each_line(layer.sheet, tile.box().shifted(offset * -1), [&](Point cell, const char* item) {
      for (Index i = 0; i < tile.box().extent(along); ++i, ++cell[along], item += layer.sheet.item_bytes) {
        for (const Value& value : layer.values) {
          const Field& field = fields_[value.field];
          const long double number = value_at(item + value.column.offset_bytes, value.column);
          const std::optional<std::uint64_t> bits = stored_bits(field.type, number);
          if (!bits) {
            file_.fail(fmt::format("element {} is {}, {}", element_name(cell, header_.dimensions),
                                   static_cast<double>(number),
                                   std::isfinite(number) ? "which " + field.declaration() + " cannot hold"
                                                         : "and a field must be finite"));
          }
          set_value(tile, value.plane, field.type, cell + offset, *bits);
        }
      }
    });
  }

  NpyFile file_;
  Fields fields_;
  PatternHeader header_;
  std::vector<Layer> layers_;
};

}  // namespace

std::unique_ptr<Pattern> open_field_npy(const std::filesystem::path& path, const FieldRule& rule) {
  NpyFile file(path);
  const Fields& fields = rule.fields();
  const auto named = std::ranges::find(fields, file.provenance() ? file.provenance()->field : "", &Field::name);
  const Field& first = named != fields.end() ? *named : fields.front();
  const auto dimensions = static_cast<std::size_t>(rule.dimensions());
  const bool has_elements = !file.is_structured() && first.length > 0 && file.shape().size() > dimensions &&
                            file.shape().back() == first.length;
  has_elements ? file.squeeze(dimensions + 1, 1) : file.squeeze(dimensions);
  std::size_t axes = file.shape().size();
  if (!file.is_structured() && first.length > 0 && axes == dimensions + 1) {
    if (file.shape().back() != first.length) {
      file.fail(fmt::format("its last axis is {} long, and the first field of {} is {}", file.shape().back(),
                            rule.name(), first.declaration()));
    }
    axes = dimensions;
  } else if (!file.is_structured() &&
             (first.length > 0 || (rule.program().has_from_state && fields.size() > 1 && named == fields.end()) ||
              (first.type.kind == FieldType::kBool && file.holds_spins()))) {
    return open_npy(path, &rule);
  }
  return std::make_unique<FieldArray>(std::move(file), rule, axes, &first - fields.data());
}

}  // namespace halocell::io
