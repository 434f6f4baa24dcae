#include "io/rasters/netcdf_file.hpp"

#include <fcntl.h>

#include <cstring>

#include "base/shared_library.hpp"
#include "base/text.hpp"
#include "io/arrays/npy_file.hpp"
#include "io/hdf5.hpp"
#include "io/rasters/netcdf_damage.hpp"

namespace halocell::io {
namespace {

constexpr int kNetcdfChar = 2;
constexpr int kNetcdfString = 12;

/// A name has 256 bytes at most.
using NetcdfName = std::array<char, 257>;

const SharedLibrary& netcdf_library() {
  static const SharedLibrary library = [] {
    for (const char* stem : {"libnetcdf.so", "libnetcdf_mpi.so"}) {
      for (const char* version : {"", ".22", ".19", ".18", ".15", ".13"}) {
        try {
          // Its HDF5 has functions to be called at exit.
          return SharedLibrary(std::string(stem) + version, RTLD_NODELETE);
        } catch (const Failure&) {
          continue;
        }
      }
    }
    throw InputError(
        "reading NetCDF needs libnetcdf, which cannot be loaded: install netcdf-bin (Debian) or libnetcdf "
        "(conda-forge), or load your site's module");
  }();
  return library;
}

/// The arguments' types must be exactly those in netcdf.h.
template <class Result = int, class... Arguments>
Result call_netcdf(const char* name, Arguments... arguments) {
  auto* const function = netcdf_library().find<Result(Arguments...)>(name);
  if (function == nullptr) throw InputError("this libnetcdf lacks {}: install one that reads NetCDF-4", name);
  const auto lock = hdf5::exclusive();  // It is no safer for threads, and may share that library.
  return function(arguments...);
}

template <class... Arguments>
void ask_netcdf(const char* name, Arguments... arguments) {
  if (const int status = call_netcdf(name, arguments...); status != 0)
    throw InputError("it cannot be read as NetCDF: {}", call_netcdf<const char*>("nc_strerror", status));
}

std::vector<long double> numbers_in(const std::string& bytes, const FieldType& type) {
  std::vector<long double> numbers;
  for (std::size_t at = 0; at < bytes.size(); at += type.bytes) numbers.push_back(value_at(&bytes[at], {{"", type}}));
  return numbers;
}

}  // namespace

std::string NetcdfVariable::name() const {
  NetcdfName name{};
  ask_netcdf("nc_inq_varname", group_, id_, name.data());
  return name.data();
}

std::optional<FieldType> NetcdfVariable::type() const {
  int code = 0;
  ask_netcdf("nc_inq_vartype", group_, id_, &code);
  return netcdf_type(code);
}

std::vector<NetcdfDimension> NetcdfVariable::dimensions() const {
  int count = 0;
  ask_netcdf("nc_inq_varndims", group_, id_, &count);
  std::vector<int> ids(count);
  ask_netcdf("nc_inq_vardimid", group_, id_, ids.data());
  std::vector<NetcdfDimension> dimensions;
  for (const int id : ids) {
    NetcdfName name{};
    std::size_t length = 0;
    ask_netcdf("nc_inq_dim", group_, id, name.data(), &length);
    dimensions.push_back({name.data(), static_cast<Index>(length)});
  }
  return dimensions;
}

std::optional<NetcdfVariable> NetcdfVariable::sibling(const std::string& name) const {
  for (int group = group_, id = 0;;) {
    if (call_netcdf("nc_inq_varid", group, name.c_str(), &id) == 0) return NetcdfVariable(group, id);
    if (call_netcdf("nc_inq_grp_parent", group, &group) != 0) return std::nullopt;
  }
}

std::string NetcdfVariable::text(const char* attribute) const {
  int code = 0;
  std::size_t count = 0;
  if (call_netcdf("nc_inq_att", group_, id_, attribute, &code, &count) != 0 || count == 0) return {};
  std::string text;
  if (code == kNetcdfChar) {
    text.resize(count);
    ask_netcdf("nc_get_att_text", group_, id_, attribute, text.data());
  } else if (char* first = nullptr; code == kNetcdfString && count == 1) {
    ask_netcdf("nc_get_att_string", group_, id_, attribute, &first);
    if (first != nullptr) text = first;
    ask_netcdf("nc_free_string", count, &first);
  }
  return trimmed(text.substr(0, text.find('\0')));
}

std::optional<FieldType> NetcdfVariable::type_of(const char* attribute) const {
  int code = 0;
  return call_netcdf("nc_inq_atttype", group_, id_, attribute, &code) == 0 ? netcdf_type(code) : std::nullopt;
}

std::vector<long double> NetcdfVariable::numbers(const char* attribute) const {
  const std::optional<FieldType> stored = type_of(attribute);
  if (!stored) return {};
  std::size_t count = 0;
  ask_netcdf("nc_inq_attlen", group_, id_, attribute, &count);
  std::string bytes(count * stored->bytes, '\0');
  ask_netcdf("nc_get_att", group_, id_, attribute, static_cast<void*>(bytes.data()));
  return numbers_in(bytes, *stored);
}

std::optional<double> NetcdfVariable::number(const char* attribute) const {
  const std::vector<long double> all = numbers(attribute);
  return all.empty() ? parse_number<double>(text(attribute)) : static_cast<double>(all.front());
}

std::optional<long double> NetcdfVariable::fill_value() const {
  const std::optional<FieldType> stored = type();
  if (!stored) return std::nullopt;
  int is_open = 0;
  std::string bytes(stored->bytes, '\0');
  ask_netcdf("nc_inq_var_fill", group_, id_, &is_open, static_cast<void*>(bytes.data()));
  return is_open != 0 ? std::nullopt : std::optional(numbers_in(bytes, *stored).front());
}

std::vector<std::size_t> NetcdfVariable::chunk() const {
  std::vector<std::size_t> sides(dimensions().size());
  int storage = 0;
  const bool is_chunked = call_netcdf("nc_inq_var_chunking", group_, id_, &storage, sides.data()) == 0 && storage == 0;
  return is_chunked && std::ranges::count(sides, 0) == 0 ? sides : std::vector<std::size_t>{};
}

void NetcdfVariable::cache_chunks(std::size_t chunks, std::size_t bytes) const {
  ask_netcdf("nc_set_var_chunk_cache", group_, id_, bytes, 10 * chunks + 1, 0.0F);
}

void NetcdfVariable::read(const std::vector<std::size_t>& start, const std::vector<std::size_t>& count,
                          char* numbers) const {
  ask_netcdf("nc_get_vara", group_, id_, start.data(), count.data(), static_cast<void*>(numbers));
}

NetcdfFile::NetcdfFile(const std::filesystem::path& path) : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (!file_) throw InputError("{}", error_text(errno));
  check_netcdf_is_whole(path);
  // The library takes some names for addresses on the web, and so it is given none of the user's.
  const std::string name = fmt::format("/proc/self/fd/{}", file_.get());
  ask_netcdf("nc_open", name.c_str(), 0, &id_);
  close_ = netcdf_library().find<int(int)>("nc_close");
}

NetcdfFile::~NetcdfFile() {
  const auto lock = hdf5::exclusive();
  close_(id_);
}

std::vector<NetcdfVariable> NetcdfFile::variables() const {
  int count = 0;
  ask_netcdf("nc_inq_nvars", id_, &count);
  std::vector<NetcdfVariable> variables;
  variables.reserve(count);
  for (int id = 0; id < count; ++id) variables.emplace_back(id_, id);
  return variables;
}

std::optional<NetcdfVariable> NetcdfFile::find(const std::string& name) const {
  const std::vector<std::string> steps = split(name, "/");
  int group = id_;
  for (const std::string& step : std::span(steps).first(steps.size() - 1)) {
    if (!step.empty() && call_netcdf("nc_inq_grp_ncid", group, step.c_str(), &group) != 0) return std::nullopt;
  }
  int id = 0;
  if (call_netcdf("nc_inq_varid", group, steps.back().c_str(), &id) != 0) return std::nullopt;
  return NetcdfVariable(group, id);
}

}  // namespace halocell::io
