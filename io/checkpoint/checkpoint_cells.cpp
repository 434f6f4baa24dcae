#include "io/checkpoint/checkpoint_cells.hpp"

#include <numeric>

#include "io/checkpoint/cell_slabs.hpp"

namespace halocell::io {
namespace {

using hdf5::check;
using hdf5::Handle;

void transfer(const std::vector<Handle>& datasets, Slab& slab, auto read_or_write) {
  const hid_t dataset = datasets[slab.dataset].get();
  const Handle in_file(H5Dget_space(dataset));
  const Handle in_memory = hdf5::select(in_file, slab.start, slab.count);
  check(
      read_or_write(dataset, hdf5::type_of(slab.type), in_memory.get(), in_file.get(), H5P_DEFAULT, slab.bytes.data()));
}

/// Whether each of a ranged rule's fields can have a dataset of its own planes, in which a reader that knows nothing of
/// ranges finds its values: single ones from 0 to 255, under a name that the planes of all do not take.
bool has_named_planes(const Fields& fields) {
  return is_ranged(fields) && std::ranges::all_of(fields, [&](const Field& field) {
           return field.length == 0 && ir::Range{0, UINT8_MAX}.contains(field.stored_range()) &&
                  (field.name != "state" || fields.size() == 1);
         });
}

/// They take no room: a lone field's is a second name for all the planes, and the others are virtual datasets.
void name_planes(const Handle& file, const Fields& fields, const CellDataset& all) {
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
  for (const CellDataset& dataset : datasets_of(run)) {
    bytes += static_cast<Index>(std::accumulate(dataset.shape.begin(), dataset.shape.end(),
                                                static_cast<hsize_t>(dataset.type.bytes), std::multiplies{}));
  }
  return bytes;
}

void CheckpointCells::lay_out(const Handle& file, const RunIdentity& run) {
  const Handle group(H5Gcreate2(file.get(), "fields", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  for (const CellDataset& dataset : datasets_of(run)) {
    hdf5::Attributes(hdf5::make_dataset(file, dataset.path, dataset.type, dataset.shape))
        .set_text("encoding", dataset.encoding);
  }
  if (has_named_planes(run.fields)) name_planes(file, run.fields, datasets_of(run).front());
}

CheckpointCells::CheckpointCells(const Handle& file, Fields fields) : fields_(std::move(fields)) {
  for (const CellDataset& dataset : datasets_of(fields_, {}, 1, 1))
    datasets_.emplace_back(H5Dopen2(file.get(), dataset.path.c_str(), H5P_DEFAULT));
  const bool has_further_axis = has_bit_planes(fields_) || fields_.front().length > 0;
  axes_ = hdf5::extents_of(Handle(H5Dget_space(datasets_.front().get()))).size() - (has_further_axis ? 1 : 0);
}

void CheckpointCells::check_shape(const RunIdentity& run) {
  format_ = run.format();
  auto found = datasets_.begin();
  for (const CellDataset& wanted : datasets_of(run)) {
    const Handle& dataset = *found++;
    if (hdf5::Attributes(dataset).text("encoding") != wanted.encoding ||
        H5Tequal(Handle(H5Dget_type(dataset.get())).get(), hdf5::type_of(wanted.type)) <= 0 ||
        hdf5::extents_of(Handle(H5Dget_space(dataset.get()))) != wanted.shape) {
      throw InputError("{} is not the {} of its grid", wanted.path, has_bit_planes(fields_) ? "bit planes" : "values");
    }
  }
}

std::vector<Index> CheckpointCells::offsets() const {
  const auto lock = hdf5::exclusive();
  std::vector<Index> all;
  for (const Handle& dataset : datasets_) check(all.emplace_back(static_cast<Index>(H5Dget_offset(dataset.get()))));
  return all;
}

Tile CheckpointCells::read(const Box& band) const {
  const auto lock = hdf5::exclusive();
  return read_slabs(fields_, axes_, Tile(band, format_), [&](Slab& slab) { transfer(datasets_, slab, H5Dread); });
}

void CheckpointCells::write(const Tile& tile) const {
  const auto lock = hdf5::exclusive();
  write_slabs(fields_, axes_, tile, [&](Slab& slab) { transfer(datasets_, slab, H5Dwrite); });
}

void CheckpointCells::close() {
  for (Handle& dataset : datasets_) dataset.close();
}

}  // namespace halocell::io
