#include "io/arrays/xdmf.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include "base/atomic_file.hpp"
#include "base/sourced.hpp"
#include "base/text.hpp"
#include "compiler/ir/field_rule.hpp"
#include "io/checkpoint/checkpoint_paths.hpp"
#include "io/hdf5.hpp"
#include "plan/field_tile.hpp"

namespace halocell::io {
namespace {

namespace fs = std::filesystem;

/// XDMF has no arrays of any length in a cell, so each element is one of its own.
struct Array {
  std::string name;
  FieldType type;
  int plane = 0;
};

std::vector<Array> arrays_of(const Problem& problem) {
  std::vector<Array> arrays;
  int plane = 0;
  for (const Field& field : fields_of(*problem.rule)) {
    for (int i = 0; i < field.elements(); ++i, plane += field.type.words()) {
      arrays.push_back({field.length > 0 ? fmt::format("{}.{}", field.name, i) : field.name, field.type, plane});
    }
  }
  if (arrays.empty()) arrays.push_back({"state", {FieldType::kUnsigned, 1}});
  return arrays;
}

std::vector<hsize_t> x_last(const Point& point) { return {point.rbegin(), point.rend()}; }

void write_arrays(const fs::path& path, const Problem& problem, const Box& window, const TileSource& source) {
  const std::vector<Array> arrays = arrays_of(problem);
  const auto lock = hdf5::exclusive();
  const hdf5::Handle access = hdf5::file_access();
  hdf5::Handle file(H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, access.get()));
  std::vector<hdf5::Handle> datasets;
  datasets.reserve(arrays.size());
  for (const Array& array : arrays)
    datasets.push_back(hdf5::make_dataset(file, array.name, array.type, x_last(window.size())));
  std::vector<std::byte> values;
  for_each_band(
      window, CellFormat::of_words(std::max(words_before(fields_of(*problem.rule)), 1)), [&](const Box& band) {
        const Tile tile = problem.format().whole_words ? source(band)
                          : problem.has_fields()       ? in_other_format(source(band), fields_of(*problem.rule))
                                                       : states_as_words(source(band));
        const hdf5::Handle in_file = hdf5::make_space(x_last(window.size()));
        const hdf5::Handle in_memory = hdf5::select(in_file, x_last(band.low - window.low), x_last(band.size()));
        for (std::size_t i = 0; i < arrays.size(); ++i) {
          const FieldType& type = arrays[i].type;
          values.resize(band.cells() * type.bytes);
          read_values(tile, arrays[i].plane, type, {values.data(), type.bytes});
          hdf5::check(H5Dwrite(datasets[i].get(), hdf5::type_of(type), in_memory.get(), in_file.get(), H5P_DEFAULT,
                               values.data()));
        }
      });
  for (hdf5::Handle& dataset : datasets) dataset.close();
  file.close();
}

const char* number_type(const FieldType& type) {
  if (type.kind == FieldType::kReal) return "Float";
  if (type.bytes == 1) return type.kind == FieldType::kSigned ? "Char" : "UChar";
  return type.kind == FieldType::kSigned ? "Int" : "UInt";
}

/// Always a solid mesh, since readers differ over which plane a flat one lies in.
std::string grid_of(const XdmfSnapshot& snapshot, const std::vector<Array>& arrays, const Box& window) {
  std::string text = fmt::format(
      R"(   <Grid Name="generation {0}" GridType="Uniform">
    <Time Value="{0}"/>
    <Topology TopologyType="3DCoRectMesh" Dimensions="{1}"/>
    <Geometry GeometryType="ORIGIN_DXDYDZ">
     <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">{2}</DataItem>
     <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">1 1 1</DataItem>
    </Geometry>
)",
      snapshot.generation, fmt::join(x_last(window.size() + Point{1, 1, 1}), " "), fmt::join(x_last(window.low), " "));
  for (const Array& array : arrays) {
    text += fmt::format(
        R"(    <Attribute Name="{0}" AttributeType="Scalar" Center="Cell">
     <DataItem Format="HDF" NumberType="{1}" Precision="{2}" Dimensions="{3}">{4}:/{0}</DataItem>
    </Attribute>
)",
        array.name, number_type(array.type), array.type.bytes, fmt::join(x_last(window.size()), " "),
        escaped(snapshot.data.filename().string()));
  }
  return text + "   </Grid>\n";
}

}  // namespace

fs::path xdmf_data_path(const fs::path& snapshot) { return fs::path(snapshot).replace_extension(".data.h5"); }

Index xdmf_data_bytes(const Problem& problem, const Box& window) {
  constexpr Index kHeadBytes = 1024;
  Index bytes = kHeadBytes;
  for (const Array& array : arrays_of(problem)) bytes += kHeadBytes + window.cells() * array.type.bytes;
  return bytes;
}

void write_xdmf_data(const fs::path& path, const Problem& problem, Index /*generation*/, const Box& window,
                     const TileSource& source) {
  // HDF5 does not recover from a file that it cannot close, so it is given none that is known not to fit.
  check_writable_as_hdf5(path, xdmf_data_bytes(problem, window));
  if (fs::is_other(path)) throw InputError("cannot write {}: HDF5 needs an ordinary file", path.string());
  const fs::path target = followed(fs::absolute(path));
  const fs::path aside = aside_name(target);
  // What the source of the cells throws is about its own file, and passes through.
  const auto remove = [](const fs::path* left) { ::unlink(left->c_str()); };
  const std::unique_ptr<const fs::path, decltype(remove)> removal(&aside);
  const auto refuse = [&](std::string_view cause) { throw InputError("cannot write {}: {}", path.string(), cause); };
  try {
    write_arrays(aside, problem, window, source);
  } catch (const hdf5::Error& failure) {
    refuse(failure.what());
  }
  with_origin("cannot write " + path.string(), [&] { sync_and_forget(aside); });
  if (std::rename(aside.c_str(), target.c_str()) != 0) refuse(error_text(errno));
}

void write_xdmf(const fs::path& path, const Problem& problem, const Box& window,
                const std::vector<XdmfSnapshot>& snapshots) {
  const std::vector<Array> arrays = arrays_of(problem);
  AtomicFile file(path);
  file.write(
      "<?xml version=\"1.0\"?>\n<Xdmf Version=\"2.0\">\n <Domain>\n"
      "  <Grid Name=\"cells\" GridType=\"Collection\" CollectionType=\"Temporal\">\n");
  for (const XdmfSnapshot& snapshot : snapshots) file.write(grid_of(snapshot, arrays, window));
  file.write("  </Grid>\n </Domain>\n</Xdmf>\n");
  file.commit();
}

}  // namespace halocell::io
