#include <fmt/ranges.h>

#include "base/atomic_file.hpp"
#include "io/arrays/npy.hpp"
#include "io/rasters/geotiff_writer.hpp"
#include "io/rasters/value_coding.hpp"
#include "plan/field_tile.hpp"

namespace halocell::io {
namespace {

std::string code_of(const FieldType& type) { return fmt::format("'{}{}'", type.bytes == 1 ? '|' : '<', type.code()); }

std::string type_of(const Fields& fields) {
  if (fields.size() <= 1) return fields.empty() ? "'|u1'" : code_of(fields.front().type);
  std::vector<std::string> parts(fields.size());
  std::ranges::transform(fields, parts.begin(), [](const Field& field) {
    return fmt::format("('{}', {}{})", field.name, code_of(field.type),
                       field.length > 0 ? fmt::format(", ({},)", field.length) : "");
  });
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

/// Format 1.0: the magic, the version, a two-byte length, and a dictionary that pads all to a multiple of 128 bytes.
std::string npy_header_of(const Fields& fields, const std::vector<Index>& shape, std::string_view comment) {
  constexpr Index kStartBytes = std::ssize(kNpyMagic) + 4;
  const std::string dictionary =
      fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}{}), }}{}{}", type_of(fields),
                  fmt::join(shape, ", "), shape.size() == 1 ? "," : "", comment.empty() ? "" : " # ", comment);
  const Index length = round_up(kStartBytes + std::ssize(dictionary) + 1, 128) - kStartBytes;
  return std::string(kNpyMagic) + std::string{1, 0, static_cast<char>(length), static_cast<char>(length >> 8)} +
         fmt::format("{:<{}}\n", dictionary, length - 1);
}

std::string npy_header_of(const Problem& problem, Index generation, const Box& window) {
  const Fields fields = fields_of(*problem.rule);
  const int dimensions = problem.dimensions();
  const Point size = window.size();
  std::vector<Index> shape(size.rend() - stored_axes(size, dimensions), size.rend());
  if (problem.replicas) {
    shape = problem.along_axes(size, problem.replica_depth());
    std::ranges::reverse(shape);
  }
  if (fields.size() == 1 && fields.front().length > 0) shape.push_back(fields.front().length);
  return npy_header_of(fields, shape, to_comment(provenance_of(problem, generation, window)));
}

void write_states(const Box& window, const TileSource& source, AtomicFile& file) {
  std::vector<State> row;
  for_each_band(window, [&](const Box& band) {
    const Tile tile = source(band);
    row.resize(band.extent(kX));
    for_each_row(band, [&](Index y, Index z) {
      tile.read_row(y, z, row);
      file.write({reinterpret_cast<const char*>(row.data()), row.size()});
    });
  });
}

void write_fields(const Box& window, const TileSource& source, const Fields& fields, AtomicFile& file) {
  const Index cell_bytes = packed_cell_bytes(fields);
  std::vector<std::byte> items;
  for_each_band(window, CellFormat::of_words(words_before(fields)), [&](const Box& band) {
    const Tile tile = source(band);
    items.resize(band.cells() * cell_bytes);
    std::byte* first = items.data();
    for (std::size_t i = 0; i < fields.size(); first += fields[i++].bytes())
      read_field(tile, fields, i, {first, cell_bytes});
    file.write({reinterpret_cast<const char*>(items.data()), items.size()});
  });
}

}  // namespace

std::string npy_header(const FieldType& type, const std::vector<Index>& shape) {
  return npy_header_of(Fields{{"", type}}, shape, "");
}

void write_npy(const std::filesystem::path& path, const Problem& problem, Index generation, const Box& window,
               const TileSource& source) {
  const Fields fields = fields_of(*problem.rule);
  AtomicFile file(path);
  file.write(npy_header_of(problem, generation, window));
  fields.empty() ? write_states(window, source, file) : write_fields(window, source, fields, file);
  file.commit();
}

void write_npy_bands(const std::filesystem::path& path, const Point& size, int dimensions, const FieldType& type,
                     const std::vector<std::string>& bands, const BandSource& source) {
  Fields fields;
  for (const std::string& band : bands) fields.push_back({band, type});
  AtomicFile file(path);
  file.write(npy_header_of(fields, {size.rend() - dimensions, size.rend()}, ""));
  const Index cell_bytes = packed_cell_bytes(fields);
  const Index width = std::min(size[kX], kBandSourceCells);
  std::vector<double> values;
  std::string items;
  for_each_piece(Box::of_size(size), {width, kBandSourceCells / width, 1}, [&](const Box& box) {
    values.resize(box.cells());
    items.resize(box.cells() * cell_bytes);
    for (Index band = 0; band < std::ssize(bands); ++band) {
      source(box, band, values);
      encode_values(values, type, &items[band * type.bytes], cell_bytes);
    }
    file.write(items);
  });
  file.commit();
}

}  // namespace halocell::io
