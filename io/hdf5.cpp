#include "io/hdf5.hpp"

#include <array>
#include <bit>

#include "base/text.hpp"

namespace halocell::io::hdf5 {
namespace {

/// Of the library's stack of errors, the innermost is nearest to the cause.
std::string innermost_error() {
  std::string text = "HDF5 failed";
  const auto take_first = [](unsigned depth, const H5E_error2_t* error, void* into) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(into) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_first, &text);
  // A failed system call comes amid a dump of its arguments.
  constexpr std::string_view kErrno = "errno = ";
  const std::size_t at = text.find(kErrno);
  if (at == std::string::npos) return text;
  const std::optional<int> code = parse_number<int>(split(text.substr(at + kErrno.size()), ",").front());
  return code ? error_text(*code) : text;
}

std::size_t count_of(const Handle& attribute) {
  const hssize_t count = H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute.get())).get());
  check(count);
  return static_cast<std::size_t>(count);
}

}  // namespace

void check(std::int64_t result) {
  if (result < 0) throw Error("{}", innermost_error());
}

std::unique_lock<std::recursive_mutex> exclusive() {
  static std::recursive_mutex library;
  return std::unique_lock(library);
}

Handle file_access() {
  // The library's own clean-up at exit can crash over a file that it failed to open or close.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // The oldest format in which all metadata has checksums.
  check(H5Pset_libver_bounds(access.get(), H5F_LIBVER_V18, H5F_LIBVER_V18));
  // A file never changes once it has its name, and many clusters' file systems have no locks.
  check(H5Pset_file_locking(access.get(), false, true));
  // Cells move in large pieces, or in windows, for which reading ahead would fetch the rest of the grid.
  check(H5Pset_sieve_buf_size(access.get(), 0));
  return access;
}

Handle make_space(const std::vector<hsize_t>& extents) {
  if (extents.empty()) return Handle(H5Screate(H5S_SCALAR));
  return Handle(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
}

std::vector<hsize_t> extents_of(const Handle& space) {
  std::vector<hsize_t> extents(H5S_MAX_RANK);
  const int axes = H5Sget_simple_extent_dims(space.get(), extents.data(), nullptr);
  check(axes);
  extents.resize(axes);
  return extents;
}

Handle select(const Handle& space, const std::vector<hsize_t>& start, const std::vector<hsize_t>& count) {
  check(H5Sselect_hyperslab(space.get(), H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  return make_space(count);
}

hid_t type_of(const FieldType& type) {
  if (type.kind == FieldType::kReal) return type.bytes == 4 ? H5T_IEEE_F32LE : H5T_IEEE_F64LE;
  const int order = std::countr_zero(static_cast<unsigned>(type.bytes));
  return type.kind == FieldType::kSigned ? std::array{H5T_STD_I8LE, H5T_STD_I16LE, H5T_STD_I32LE, H5T_STD_I64LE}[order]
                                         : std::array{H5T_STD_U8LE, H5T_STD_U16LE, H5T_STD_U32LE, H5T_STD_U64LE}[order];
}

Handle make_dataset(const Handle& file, const std::string& path, const FieldType& type,
                    const std::vector<hsize_t>& extents) {
  const Handle storage(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_alloc_time(storage.get(), H5D_ALLOC_TIME_EARLY));
  check(H5Pset_fill_time(storage.get(), H5D_FILL_TIME_NEVER));
  return Handle(H5Dcreate2(file.get(), path.c_str(), type_of(type), make_space(extents).get(), H5P_DEFAULT,
                           storage.get(), H5P_DEFAULT));
}

bool Attributes::has(const char* name) const {
  const htri_t exists = H5Aexists(owner_, name);
  check(exists);
  return exists > 0;
}

Handle Attributes::open(const char* name) const {
  if (!has(name)) throw Error("it has no attribute '{}'", name);
  return Handle(H5Aopen(owner_, name, H5P_DEFAULT));
}

std::string Attributes::text(const char* name) const {
  const Handle attribute = open(name);
  const Handle type(H5Aget_type(attribute.get()));
  if (H5Tget_class(type.get()) != H5T_STRING || H5Tis_variable_str(type.get()) != 0 || count_of(attribute) != 1) {
    throw Error("its attribute '{}' is not one string of fixed length", name);
  }
  std::string text(H5Tget_size(type.get()), '\0');
  check(H5Aread(attribute.get(), type.get(), text.data()));
  return text.substr(0, text.find('\0'));
}

std::vector<std::int64_t> Attributes::integers(const char* name) const {
  std::vector<std::int64_t> values(count_of(open(name)));
  read(name, H5T_NATIVE_INT64, values.data(), values.size());
  return values;
}

void Attributes::read(const char* name, hid_t type, void* values, std::size_t count) const {
  const Handle attribute = open(name);
  if (count_of(attribute) != count) throw Error("its attribute '{}' is not one number", name);
  check(H5Aread(attribute.get(), type, values));
}

// A string of variable length would lie in a heap that has no checksum.
void Attributes::set_text(const char* name, const std::string& text) const {
  const Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type.get(), text.size() + 1));
  check(H5Tset_cset(type.get(), H5T_CSET_UTF8));
  write(name, type.get(), {}, text.c_str());
}

void Attributes::set_integers(const char* name, const std::vector<std::int64_t>& values) const {
  write(name, H5T_NATIVE_INT64, {values.size()}, values.data());
}

void Attributes::write(const char* name, hid_t type, const std::vector<hsize_t>& extents, const void* values) const {
  const Handle attribute =
      has(name) ? open(name)
                : Handle(H5Acreate2(owner_, name, type, make_space(extents).get(), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute.get(), type, values));
}

}  // namespace halocell::io::hdf5
