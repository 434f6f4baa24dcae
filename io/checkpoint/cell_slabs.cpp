#include "io/checkpoint/cell_slabs.hpp"

#include <bit>

#include "plan/field_tile.hpp"

namespace halocell::io {
namespace {

static_assert(std::endian::native == std::endian::little, "a tile's words are written as they lie in memory");

constexpr Index kByteBits = 8;
constexpr FieldType kPlaneType{FieldType::kUnsigned, 1};

Extents x_last(const Point& point, std::size_t axes) { return {point.rend() - static_cast<Index>(axes), point.rend()}; }

/// The planes, then the grid's axes with x in bytes.
Extents planes_first(Index planes, const Point& point, Index x_bytes, std::size_t axes) {
  Extents values = x_last({x_bytes, point[kY], point[kZ]}, axes);
  values.insert(values.begin(), planes);
  return values;
}

/// The grid's axes, then that of a field that is an array.
Extents elements_last(const Point& point, std::size_t axes, const Field& field, int elements) {
  Extents values = x_last(point, axes);
  if (field.length > 0) values.push_back(elements);
  return values;
}

/// The bytes that hold a tile's bit planes.
struct BitRows {
  BitRows(const Tile& tile, std::size_t axes)
      : row_bytes(ceil_div(tile.box().high[kX], kByteBits) - tile.box().low[kX] / kByteBits),
        padded_bytes(tile.patch().row_words() * kWordBytes),
        skipped_bytes(tile.box().low[kX] % kWordBits / kByteBits),
        rows(tile.patch().bytes() / padded_bytes),
        slab{0, kPlaneType, planes_first(0, tile.box().low, tile.box().low[kX] / kByteBits, axes),
             planes_first(tile.patch().format().planes, tile.box().size(), row_bytes, axes),
             std::vector<std::byte>(rows * row_bytes)} {}

  void pack(const Tile& tile) {
    const std::byte* padded = std::as_bytes(tile.words()).data() + skipped_bytes;
    for (Index row = 0; row < rows; ++row)
      std::copy_n(padded + row * padded_bytes, row_bytes, &slab.bytes[row * row_bytes]);
  }

  void unpack(Tile& tile) const {
    std::byte* padded = std::as_writable_bytes(tile.words()).data() + skipped_bytes;
    for (Index row = 0; row < rows; ++row)
      std::copy_n(&slab.bytes[row * row_bytes], row_bytes, padded + row * padded_bytes);
  }

  Index row_bytes;
  Index padded_bytes;
  Index skipped_bytes;
  Index rows;
  Slab slab;
};

void clear_beyond_box(Tile& tile) {
  const Box& padded = tile.patch().box();
  const Word first = ~Word{0} << (tile.box().low[kX] - padded.low[kX]);
  const Word last = ~Word{0} >> (padded.high[kX] - tile.box().high[kX]);
  const std::span<Word> words = tile.words();
  const auto row_words = static_cast<std::size_t>(tile.patch().row_words());
  for (std::size_t row = 0; row < words.size(); row += row_words) {
    words[row] &= first;
    words[row + row_words - 1] &= last;
  }
}

Slab slab_of_values(const Fields& fields, std::size_t i, std::size_t axes, const Box& box) {
  const Field& field = fields[i];
  return {i, field.type, elements_last(box.low, axes, field, 0), elements_last(box.size(), axes, field, field.length),
          std::vector<std::byte>(box.cells() * field.bytes())};
}

}  // namespace

std::vector<CellDataset> datasets_of(const Fields& fields, const Point& size, int axes, int planes) {
  if (has_bit_planes(fields))
    return {
        {"fields/state", kPlaneType, "bit-planes", planes_first(planes, size, ceil_div(size[kX], kByteBits), axes)}};
  std::vector<CellDataset> all;
  all.reserve(fields.size());
  for (const Field& field : fields)
    all.push_back({"fields/" + field.name, field.type, "values", elements_last(size, axes, field, field.length)});
  return all;
}

std::vector<CellDataset> datasets_of(const RunIdentity& run) {
  return datasets_of(run.fields, run.grid.size, run.axes(), run.format().planes);
}

Tile read_slabs(const Fields& fields, std::size_t axes, Tile tile, const std::function<void(Slab&)>& read) {
  if (has_bit_planes(fields)) {
    BitRows rows(tile, axes);
    read(rows.slab);
    rows.unpack(tile);
    clear_beyond_box(tile);
    return tile;
  }
  for (std::size_t i = 0; i < fields.size(); ++i) {
    Slab slab = slab_of_values(fields, i, axes, tile.box());
    read(slab);
    write_field(tile, fields, i, {slab.bytes.data(), fields[i].bytes()});
  }
  return tile;
}

void write_slabs(const Fields& fields, std::size_t axes, const Tile& tile, const std::function<void(Slab&)>& write) {
  if (has_bit_planes(fields)) {
    BitRows rows(tile, axes);
    rows.pack(tile);
    return write(rows.slab);
  }
  for (std::size_t i = 0; i < fields.size(); ++i) {
    Slab slab = slab_of_values(fields, i, axes, tile.box());
    read_field(tile, fields, i, {slab.bytes.data(), fields[i].bytes()});
    write(slab);
  }
}

}  // namespace halocell::io
