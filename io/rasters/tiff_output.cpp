#include "io/rasters/tiff_output.hpp"

#include <utility>

#include "base/error.hpp"
#include "io/rasters/geotiff_writer.hpp"
#include "io/rasters/value_coding.hpp"
#include "plan/field_tile.hpp"

namespace halocell::io {
namespace {

struct FieldBand {
  std::size_t field;
  int element;
};

FieldType common_type_of(const Fields& fields) {
  bool has_reals = false;
  bool has_signs = false;
  for (const Field& field : fields) {
    has_reals = has_reals || field.type.kind == FieldType::kReal;
    has_signs = has_signs || field.type.kind == FieldType::kSigned;
  }
  FieldType common{has_reals ? FieldType::kReal : has_signs ? FieldType::kSigned : FieldType::kUnsigned, 1};
  for (const Field& field : fields)
    common.bytes = std::max(common.bytes,
                            field.type.bytes * (field.type.kind == common.kind || !(has_reals || has_signs) ? 1 : 2));
  // GDAL has had signed bytes and 64-bit integers only for a few years.
  if (common.kind == FieldType::kSigned) common.bytes = std::max(common.bytes, 2);
  return common.bytes >= 8 ? FieldType{FieldType::kReal, 8} : common;
}

/// Of the last box that was asked for, since each of its bands is asked for in turn.
class BandedCells {
 public:
  BandedCells(const Problem& problem, const TileSource& source)
      : fields_(fields_of(*problem.rule)), format_(problem.format()), source_(source) {}

  void read(const Box& box, const FieldBand& band, std::span<double> values) {
    if (std::exchange(box_, box) != box) {
      tiles_.clear();
      for_each_band(box, format_, [&](const Box& part) { tiles_.push_back(source_(part)); });
    }
    for (const Tile& tile : tiles_) {
      const std::span<double> part = values.subspan(box.index_of(tile.box().low), tile.box().cells());
      fields_.empty() ? read_states(tile, part) : read_element(tile, band, part);
    }
  }

 private:
  static void read_states(const Tile& tile, std::span<double> values) {
    std::vector<State> row(tile.box().extent(kX));
    auto next = values.begin();
    for_each_row(tile.box(), [&](Index y, Index z) {
      tile.read_row(y, z, row);
      next = std::ranges::copy(row, next).out;
    });
  }

  void read_element(const Tile& tile, const FieldBand& band, std::span<double> values) const {
    const Field& field = fields_[band.field];
    const bool is_words = tile.patch().format().whole_words;
    const Index stride = is_words ? field.type.bytes : field.bytes();
    std::vector<std::byte> bytes(values.size() * stride);
    if (is_words) {
      const int plane = words_before(fields_, band.field) + band.element * field.type.words();
      read_values(tile, plane, field.type, {bytes.data(), stride});
    } else {
      read_field(tile, fields_, band.field, {bytes.data(), stride});
    }
    const Index first = is_words ? 0 : Index{band.element} * field.type.bytes;
    ValueCoding{field.type}.decode(reinterpret_cast<const char*>(&bytes[first]), stride, values);
  }

  Fields fields_;
  CellFormat format_;
  const TileSource& source_;
  Box box_;
  std::vector<Tile> tiles_;
};

}  // namespace

std::vector<std::string> band_names_of(const Field& field) {
  if (field.length == 0) return {field.name};
  std::vector<std::string> names(field.length);
  for (int i = 0; i < field.length; ++i) names[i] = fmt::format("{}[{}]", field.name, i);
  return names;
}

void check_tiff(const std::filesystem::path& path, const Problem& problem) {
  Index bands = 0;
  for (const Field& field : fields_of(*problem.rule)) {
    if (field.type.bytes == 8 && field.type.kind != FieldType::kReal && !field.range)
      throw InputError("{} cannot hold the 64 bits of {}: write a .npy", path.string(), field.declaration());
    bands += field.elements();
  }
  // An unbounded pattern's grid is larger than what is written of it.
  const Point size = problem.plane ? Point{1, 1, 1} : problem.replica_box(0).size();
  check_geotiff_holds(path, size, std::max<Index>(bands, 1) * problem.replica_count());
}

void write_tiff(const std::filesystem::path& path, const Problem& problem, Index /*generation*/, const Box& window,
                const TileSource& source) {
  const Fields fields = fields_of(*problem.rule);
  const Fields shown = fields.empty() ? Fields{{"state", {FieldType::kUnsigned, 1}}} : fields;
  const Index first_replica = problem.replica_at(window.low[kZ]);
  const Index replicas = problem.replica_at(window.high[kZ] - 1) + 1 - first_replica;
  std::vector<FieldBand> bands;
  std::vector<std::string> names;
  for (Index replica = first_replica; replica < first_replica + replicas; ++replica) {
    for (std::size_t field = 0; field < shown.size(); ++field) {
      for (int element = 0; const std::string& name : band_names_of(shown[field])) {
        bands.push_back({field, element++});
        names.push_back(problem.replicas ? fmt::format("{} of replica {}", name, replica) : name);
      }
    }
  }
  const Point size{window.extent(kX), window.extent(kY), window.extent(kZ) / replicas};
  const std::optional<Georeference> placed =
      problem.georeference && !problem.plane ? std::optional(problem.georeference->from(window.low)) : std::nullopt;
  BandedCells cells(problem, source);
  write_geotiff(path, size, common_type_of(shown), names, placed,
                [&](const Box& box, Index band, std::span<double> values) {
                  const Index replica = band / (std::ssize(bands) / replicas);
                  cells.read(box.shifted(window.low + Point{0, 0, replica * size[kZ]}), bands[band], values);
                });
}

}  // namespace halocell::io
