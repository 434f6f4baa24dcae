#include "io/checkpoint/checkpoint_cells.hpp"

#include <bit>
#include <numeric>

#include "plan/field_tile.hpp"

namespace halocell::io {
namespace {

using hdf5::check;
using hdf5::Handle;
using Extents = std::vector<hsize_t>;

static_assert(std::endian::native == std::endian::little, "a tile's words are written as they lie in memory");

constexpr Index kByteBits = 8;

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

struct Dataset {
  std::string path;
  FieldType type;
  const char* encoding;
  Extents shape;
};

std::vector<Dataset> datasets_of(const Fields& fields, const Point& size, int axes, int planes) {
  if (fields.empty() || is_ranged(fields)) {
    return {{"fields/state",
             {FieldType::kUnsigned, 1},
             "bit-planes",
             planes_first(planes, size, ceil_div(size[kX], kByteBits), axes)}};
  }
  std::vector<Dataset> all;
  all.reserve(fields.size());
  for (const Field& field : fields)
    all.push_back({"fields/" + field.name, field.type, "values", elements_last(size, axes, field, field.length)});
  return all;
}

std::vector<Dataset> datasets_of(const RunIdentity& run) {
  return datasets_of(run.fields, run.grid.size, run.axes(), run.format().planes);
}

/// The bytes that hold a tile's cells in the file. In memory they lie without the tile's padding, or else HDF5
/// would make a system call for each row.
struct BitSelection {
  BitSelection(const Handle& cells, const Tile& tile)
      : in_file(H5Dget_space(cells.get())),
        row_bytes(ceil_div(tile.box().high[kX], kByteBits) - tile.box().low[kX] / kByteBits),
        padded_bytes(tile.patch().row_words() * kWordBytes),
        skipped_bytes(tile.box().low[kX] % kWordBits / kByteBits),
        rows(tile.patch().bytes() / padded_bytes),
        bytes(rows * row_bytes) {
    const std::size_t axes = hdf5::extents_of(in_file).size() - 1;
    const Box& box = tile.box();
    const auto start = planes_first(0, box.low, box.low[kX] / kByteBits, axes);
    const auto count = planes_first(tile.patch().format().planes, box.size(), row_bytes, axes);
    in_memory = hdf5::select(in_file, start, count);
  }

  void pack(const Tile& tile) {
    const std::byte* padded = std::as_bytes(tile.words()).data() + skipped_bytes;
    for (Index row = 0; row < rows; ++row) std::copy_n(padded + row * padded_bytes, row_bytes, &bytes[row * row_bytes]);
  }

  void unpack(Tile& tile) const {
    std::byte* padded = std::as_writable_bytes(tile.words()).data() + skipped_bytes;
    for (Index row = 0; row < rows; ++row) std::copy_n(&bytes[row * row_bytes], row_bytes, padded + row * padded_bytes);
  }

  Handle in_file;
  Handle in_memory;
  Index row_bytes;
  Index padded_bytes;
  Index skipped_bytes;
  Index rows;
  std::vector<std::byte> bytes;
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

/// The values of one field in a box.
struct ValueSelection {
  ValueSelection(const Handle& values, const Field& field, const Box& box)
      : in_file(H5Dget_space(values.get())), type(hdf5::type_of(field.type)), bytes(box.cells() * field.bytes()) {
    const std::size_t axes = hdf5::extents_of(in_file).size() - (field.length > 0 ? 1 : 0);
    in_memory = hdf5::select(in_file, elements_last(box.low, axes, field, 0),
                             elements_last(box.size(), axes, field, field.length));
  }

  Handle in_file;
  Handle in_memory;
  hid_t type;
  std::vector<std::byte> bytes;
};

/// Whether each of a ranged rule's fields can have a dataset of its own planes, in which a reader that knows nothing of
/// ranges finds its values: single ones from 0 to 255, under a name that the planes of all do not take.
bool has_named_planes(const Fields& fields) {
  return is_ranged(fields) && std::ranges::all_of(fields, [&](const Field& field) {
           return field.length == 0 && ir::Range{0, UINT8_MAX}.contains(field.stored_range()) &&
                  (field.name != "state" || fields.size() == 1);
         });
}

/// They take no room: a lone field's is a second name for all the planes, and the others are virtual datasets.
void name_planes(const Handle& file, const Fields& fields, const Dataset& all) {
  if (fields.size() > 1) check(H5Fset_libver_bounds(file.get(), H5F_LIBVER_V18, H5F_LIBVER_V110));
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::string path = "fields/" + fields[i].name;
    if (fields.size() == 1) {
      if (path != all.path)
        check(H5Lcreate_hard(file.get(), all.path.c_str(), file.get(), path.c_str(), H5P_DEFAULT, H5P_DEFAULT));
      return;
    }
    Extents start(all.shape.size());
    Extents count = all.shape;
    start[0] = planes_before(fields, i);
    count[0] = fields[i].planes();
    const Handle source = hdf5::make_space(all.shape);
    const Handle own = hdf5::select(source, start, count);
    const Handle storage(H5Pcreate(H5P_DATASET_CREATE));
    check(H5Pset_virtual(storage.get(), own.get(), ".", all.path.c_str(), source.get()));
    const Handle named(
        H5Dcreate2(file.get(), path.c_str(), H5T_STD_U8LE, own.get(), H5P_DEFAULT, storage.get(), H5P_DEFAULT));
    hdf5::Attributes(named).set_text("encoding", all.encoding);
  }
}

}  // namespace

int CheckpointCells::format_version(const Fields& fields) {
  return is_ranged(fields) && !has_named_planes(fields) ? 2 : 1;
}

Index CheckpointCells::bytes(const RunIdentity& run) {
  constexpr Index kHeapBytes = 4096;  // Of virtual datasets.
  Index bytes = has_named_planes(run.fields) && run.fields.size() > 1 ? kHeapBytes : 0;
  for (const Dataset& dataset : datasets_of(run)) {
    bytes += static_cast<Index>(std::accumulate(dataset.shape.begin(), dataset.shape.end(),
                                                static_cast<hsize_t>(dataset.type.bytes), std::multiplies{}));
  }
  return bytes;
}

void CheckpointCells::lay_out(const Handle& file, const RunIdentity& run) {
  const Handle group(H5Gcreate2(file.get(), "fields", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  for (const Dataset& dataset : datasets_of(run)) {
    hdf5::Attributes(hdf5::make_dataset(file, dataset.path, dataset.type, dataset.shape))
        .set_text("encoding", dataset.encoding);
  }
  if (has_named_planes(run.fields)) name_planes(file, run.fields, datasets_of(run).front());
}

CheckpointCells::CheckpointCells(const Handle& file, Fields fields)
    : fields_(is_ranged(fields) ? Fields{} : std::move(fields)) {
  for (const Dataset& dataset : datasets_of(fields_, {}, 1, 1))
    datasets_.emplace_back(H5Dopen2(file.get(), dataset.path.c_str(), H5P_DEFAULT));
}

void CheckpointCells::check_shape(const RunIdentity& run) {
  format_ = run.format();
  auto found = datasets_.begin();
  for (const Dataset& wanted : datasets_of(run)) {
    const Handle& dataset = *found++;
    if (hdf5::Attributes(dataset).text("encoding") != wanted.encoding ||
        H5Tequal(Handle(H5Dget_type(dataset.get())).get(), hdf5::type_of(wanted.type)) <= 0 ||
        hdf5::extents_of(Handle(H5Dget_space(dataset.get()))) != wanted.shape) {
      throw InputError("{} is not the {} of its grid", wanted.path, fields_.empty() ? "bit planes" : "values");
    }
  }
}

Tile CheckpointCells::read(const Box& band) const {
  const auto lock = hdf5::exclusive();
  Tile tile(band, format_);
  if (fields_.empty()) {
    BitSelection part(datasets_[0], tile);
    check(H5Dread(datasets_[0].get(), H5T_STD_U8LE, part.in_memory.get(), part.in_file.get(), H5P_DEFAULT,
                  part.bytes.data()));
    part.unpack(tile);
    clear_beyond_box(tile);
  }
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    ValueSelection part(datasets_[i], fields_[i], band);
    check(H5Dread(datasets_[i].get(), part.type, part.in_memory.get(), part.in_file.get(), H5P_DEFAULT,
                  part.bytes.data()));
    write_field(tile, fields_, i, {part.bytes.data(), fields_[i].bytes()});
  }
  return tile;
}

void CheckpointCells::write(const Tile& tile) const {
  const auto lock = hdf5::exclusive();
  if (fields_.empty()) {
    BitSelection part(datasets_[0], tile);
    part.pack(tile);
    check(H5Dwrite(datasets_[0].get(), H5T_STD_U8LE, part.in_memory.get(), part.in_file.get(), H5P_DEFAULT,
                   part.bytes.data()));
  }
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    ValueSelection part(datasets_[i], fields_[i], tile.box());
    read_field(tile, fields_, i, {part.bytes.data(), fields_[i].bytes()});
    check(H5Dwrite(datasets_[i].get(), part.type, part.in_memory.get(), part.in_file.get(), H5P_DEFAULT,
                   part.bytes.data()));
  }
}

void CheckpointCells::close() {
  for (Handle& dataset : datasets_) dataset.close();
}

}  // namespace halocell::io
