#include "io/checkpoint/checkpoint_file.hpp"

#include <fcntl.h>

#include <limits>

#include "base/descriptor.hpp"
#include "base/digest.hpp"
#include "base/text.hpp"
#include "io/checkpoint/checkpoint_paths.hpp"
#include "io/checkpoint/workload_checkpoint.hpp"
#include "io/pattern.hpp"
#include "io/record/attempt_json.hpp"
#include "io/record/record_json.hpp"

namespace halocell::io {
namespace {

namespace fs = std::filesystem;
using hdf5::Attributes;
using hdf5::check;
using hdf5::Handle;
using Json = nlohmann::ordered_json;

constexpr const char* kFormat = "halocell";
constexpr const char* kAnalyses = "analyses";
constexpr const char* kFilm = "film";
constexpr const char* kMeasurements = "measurements";
constexpr const char* kObservers = "observers";
constexpr const char* kPartChecksums = "part_checksums";
constexpr const char* kSpaceTime = "space_time";

std::string fields_text(const Fields& fields) {
  Json list = Json::array();
  for (const Field& field : fields) {
    list.push_back({{"name", field.name}, {"type", field.type.name()}, {"length", field.length}});
    if (field.range)
      list.back()["range"] = {static_cast<Index>(field.range->low), static_cast<Index>(field.range->high)};
  }
  return list.dump();
}

Fields read_fields(const Attributes& from) {
  if (!from.has("fields")) return {};
  Fields fields;
  for (const Json& item : Json::parse(from.text("fields"))) {
    const auto name = item.at("name").get<std::string>();
    const std::optional<FieldType> type = field_type_named(item.at("type").get<std::string>());
    const auto length = item.at("length").get<Index>();
    if (!type || length < 0 || length > kMaxCellWords || name.find_first_of("/.") != std::string::npos) {
      throw InputError("its field {} is none that a rule can have", in_quotes(name));
    }
    fields.push_back({name, *type, static_cast<int>(length)});
    if (item.contains("range")) {
      const ir::Range range{item["range"].at(0).get<Index>(), item["range"].at(1).get<Index>()};
      if (range.low > range.high || !fields.back().stored_range().contains(range) ||
          !ir::Range{-kWidestRange, kWidestRange}.contains(range))
        throw InputError("its field {} has a range that no rule can have", in_quotes(name));
      fields.back().range = range;
    }
    if (fields.size() > kMaxFields || words_before(fields) > kMaxCellWords)
      throw InputError("its fields are past the limits");
  }
  return fields;
}

void write_header(const Attributes& to, const CheckpointHeader& header) {
  const RunIdentity& run = header.run;
  to.set_text("format", kFormat);
  to.set_number("format_version", Index{CheckpointCells::format_version(run.fields)});
  to.set_text("role", header.role == CheckpointHeader::Role::kCheckpoint ? "checkpoint" : "output");
  to.set_text("rule", run.rule);
  to.set_text("rule_source", run.rule_source);
  to.set_text("parameters", run.parameters);
  to.set_number("states", Index{run.states});
  if (!run.fields.empty()) to.set_text("fields", fields_text(run.fields));
  to.set_integers("size", {run.grid.size.begin(), run.grid.size.begin() + run.axes()});
  to.set_number("dimensions", Index{run.dimensions});
  to.set_text("boundary", run.boundary_name());
  if (run.plane) {
    to.set_integers("corner", {run.plane->corner.begin(), run.plane->corner.begin() + run.dimensions});
    to.set_number("background", Index{run.plane->background});
  }
  if (run.soup) to.set_number("soup", *run.soup);
  to.set_number("seed", run.seed);
  to.set_text("input", run.input);
  if (!run.replicas.empty()) to.set_text("replicas", run.replicas);
  if (!run.data.empty()) to.set_text("data", Json(run.data).dump());
  to.set_number("start_generation", run.start_generation);
  to.set_number("generation", header.generation);
  to.set_number("steps", header.steps);
  to.set_number("population", header.totals.population);
  to.set_text("checksum", format_checksum(header.totals.checksum));
  to.set_number("stats_bytes", header.kept.stats.bytes);
  to.set_number("stats_crc", header.kept.stats.crc);
  to.set_text("attempts", Json(header.attempts).dump());
  to.set_number("checkpoint_seconds", header.checkpoint_seconds);
}

template <class Number>
Number within(const Attributes& from, const char* name, Number low, Number high) {
  const auto value = from.number<Number>(name);
  if (!(value >= low && value <= high)) throw InputError("its {} is {}, not from {} to {}", name, value, low, high);
  return value;
}

Plane read_plane(const Attributes& from, const RunIdentity& run) {
  const std::vector<Index> corner = from.integers("corner");
  const auto is_near = [](Index place) { return place >= -kFarthest && place <= kFarthest; };
  if (std::ssize(corner) != run.dimensions || !std::ranges::all_of(corner, is_near))
    throw InputError("its corner is no place on a plane");
  Plane plane{.background =
                  static_cast<State>(within<Index>(from, "background", 0, run.fields.empty() ? run.states - 1 : 0))};
  std::ranges::copy(corner, plane.corner.begin());
  return plane;
}

RunIdentity read_identity(const Attributes& from) {
  RunIdentity run{from.text("rule"), from.text("rule_source"), from.text("parameters")};
  run.states = static_cast<int>(within<Index>(from, "states", 2, Index{std::numeric_limits<State>::max()} + 1));
  const std::vector<Index> size = from.integers("size");
  if (size.empty() || size.size() > kAxes) throw InputError("its size has {} axes", size.size());
  const Index axes = std::ssize(size);
  run.dimensions = static_cast<int>(from.has("dimensions") ? within<Index>(from, "dimensions", 1, axes) : axes);
  run.fields = read_fields(from);
  Index room = run.fields.empty() ? kMaxCells : kMaxFieldCells;
  for (int axis = 0; axis < axes; ++axis) {
    if (size[axis] < 1 || size[axis] > std::min(room, kLongestSide)) throw InputError("its size is past the limits");
    room /= run.grid.size[axis] = size[axis];
  }
  if (const std::string boundary = from.text("boundary"); is_unbounded(boundary)) {
    run.plane = read_plane(from, run);
    const std::optional<Rim>& rim = run.plane->rim = parse_rim(boundary, run.dimensions);
    if (rim && (run.grid.size[rim->axis] != rim->size || run.plane->corner[rim->axis] != rim->first()))
      throw InputError("its cells do not go from edge to edge of {}", boundary);
  } else {
    run.grid.boundaries = parse_boundaries(boundary, run.dimensions);
  }
  if (from.has("soup")) run.soup = from.number<double>("soup");
  run.seed = from.number<std::uint64_t>("seed");
  run.input = from.text("input");
  if (from.has("replicas")) run.replicas = from.text("replicas");
  const Json data = from.has("data") ? Json::parse(from.text("data"), nullptr, false) : Json::object();
  if (!data.is_object() || !std::all_of(data.begin(), data.end(), std::mem_fn(&Json::is_string)))
    throw InputError("its data are no JSON object of texts");
  data.get_to(run.data);
  run.start_generation = within<Index>(from, "start_generation", 0, 2 * kMaxGenerations);
  return run;
}

CheckpointHeader read_header(const Attributes& from) {
  CheckpointHeader header{read_identity(from)};
  const Index start = header.run.start_generation;
  header.steps = within<Index>(from, "steps", 0, kMaxGenerations);
  header.generation = within<Index>(from, "generation", start, start + header.steps);
  header.totals.population = from.number<std::uint64_t>("population");
  const std::string checksum = from.text("checksum");
  std::from_chars(checksum.data(), checksum.data() + checksum.size(), header.totals.checksum, 16);
  header.kept.stats = {within<Index>(from, "stats_bytes", 0, INT64_MAX), from.number<std::uint64_t>("stats_crc")};
  header.attempts = Json::parse(from.text("attempts")).get<std::vector<Attempt>>();
  header.checkpoint_seconds = within(from, "checkpoint_seconds", 0.0, 1e9);
  using enum CheckpointHeader::Role;
  header.role = !from.has("role") ? kUnknown : from.text("role") == "output" ? kOutput : kCheckpoint;
  return header;
}

void write_bytes(const Handle& file, const char* name, const std::string& bytes) {
  if (bytes.empty()) return;
  const Handle data(H5Dcreate2(file.get(), name, H5T_STD_U8LE, hdf5::make_space({bytes.size()}).get(), H5P_DEFAULT,
                               H5P_DEFAULT, H5P_DEFAULT));
  check(H5Dwrite(data.get(), H5T_STD_U8LE, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()));
  Attributes(data).set_text("digest", digest(bytes));
}

std::string read_bytes(const Handle& file, const char* name, std::string_view what) {
  const htri_t exists = H5Lexists(file.get(), name, H5P_DEFAULT);
  check(exists);
  if (exists == 0) return {};
  const Handle data(H5Dopen2(file.get(), name, H5P_DEFAULT));
  const std::vector<hsize_t> extents = hdf5::extents_of(Handle(H5Dget_space(data.get())));
  hsize_t file_bytes = 0;
  check(H5Fget_filesize(file.get(), &file_bytes));
  if (extents.size() != 1 || extents[0] > file_bytes) throw InputError("its {} are not a list of bytes", what);
  std::string bytes(extents[0], '\0');
  check(H5Dread(data.get(), H5T_STD_U8LE, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()));
  if (digest(bytes) != Attributes(data).text("digest")) throw InputError("its {} do not match their digest", what);
  return bytes;
}

/// Not posix_fallocate(), which writes the whole file where the file system cannot reserve it.
void reserve(const fs::path& path, Index bytes) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  int result = -1;
  while (file && (result = ::fallocate(file.get(), 0, 0, bytes)) != 0 && errno == EINTR) continue;
  // File systems have many ways of saying that they cannot, such as Lustre's 524.
  if (result != 0 && file && errno != ENOSPC && errno != EDQUOT && errno != EFBIG)
    result = ::ftruncate(file.get(), bytes);
  if (result != 0) throw InputError("{}", error_text(errno));
}

}  // namespace

CheckpointReader::CheckpointReader(fs::path path) : path_(std::move(path)) {
  const auto lock = hdf5::exclusive();
  try {
    if (std::error_code missing; fs::is_other(path_, missing)) throw InputError("it is not an ordinary file");
    const Handle access = hdf5::file_access();
    file_ = Handle(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, access.get()));
    const Attributes attributes(file_);
    if (const auto other = workload_checkpoint_of(file_))
      throw InputError("it is a checkpoint of the command {}, and holds no cells", in_quotes(other->workload));
    if (!attributes.has("format") || attributes.text("format") != kFormat)
      throw InputError("halocell did not write it, and reads no other HDF5 or NetCDF file");
    const auto version = within<Index>(attributes, "format_version", 1, INT64_MAX);
    if (version > kCheckpointFormatVersion) {
      throw NewerCheckpoint("{} is from a newer halocell: its format is version {}, and this one reads up to {}",
                            path_.string(), version, kCheckpointFormatVersion);
    }
    header_ = read_header(attributes);
    header_.kept.measurements = read_bytes(file_, kMeasurements, "measurements");
    header_.kept.space_time = read_bytes(file_, kSpaceTime, "rows of a picture");
    header_.kept.added = read_bytes(file_, kObservers, "observers' states");
    header_.kept.analyses = read_bytes(file_, kAnalyses, "marks of analyses");
    header_.kept.film = read_bytes(file_, kFilm, "marks of films");
    cells_ = CheckpointCells(file_, header_.run.fields);
    cells_.check_shape(header_.run);
  } catch (const NewerCheckpoint&) {
    throw;
  } catch (const InputError& cause) {
    refuse(cause);
  } catch (const Json::exception& cause) {
    refuse(cause);
  }
}

Tile CheckpointReader::read(const Box& band) const {
  try {
    return cells_.read(band);
  } catch (const hdf5::Error& cause) {
    refuse(cause);
  }
}

std::pair<CheckpointParts, std::vector<std::uint64_t>> CheckpointReader::read_parts() const {
  const auto lock = hdf5::exclusive();
  CheckpointParts parts{header_.run.grid.size, Box::of_size(header_.run.grid.size)};
  try {
    const htri_t exists = H5Lexists(file_.get(), kPartChecksums, H5P_DEFAULT);
    check(exists);
    if (exists == 0) return {parts, {header_.totals.checksum}};
    const Handle data(H5Dopen2(file_.get(), kPartChecksums, H5P_DEFAULT));
    const std::vector<Index> size = Attributes(data).integers("part_size");
    const bool fits = size.size() == kAxes && std::ranges::min(size) > 0 && std::ranges::max(size) <= 2 * kLongestSide;
    if (fits) std::ranges::copy(size, parts.size.begin());
    const Point counts = parts.counts();
    const auto count = static_cast<hsize_t>(Box::of_size(counts).cells());
    if (!fits || count > fs::file_size(path_) ||
        hdf5::extents_of(Handle(H5Dget_space(data.get()))) != std::vector<hsize_t>(counts.rbegin(), counts.rend())) {
      throw InputError("its parts are not those of its grid");
    }
    std::vector<std::uint64_t> checksums(count);
    check(H5Dread(data.get(), H5T_NATIVE_UINT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, checksums.data()));
    return {parts, checksums};
  } catch (const InputError& cause) {
    refuse(cause);
  }
}

void CheckpointReader::refuse(const std::exception& cause) const {
  if (tells_of_passing_fault(cause.what())) throw InputError("cannot read {}: {}", path_.string(), cause.what());
  throw InputError("{} is damaged, or no checkpoint: {:.200}", path_.string(), cause.what());
}

Index checkpoint_bytes(const CheckpointHeader& header) {
  constexpr Index kFixedBytes = 8192;
  constexpr Index kAttemptBytes = 256;
  constexpr Index kFieldBytes = 1024;
  const RunIdentity& run = header.run;
  const Index part_bytes = Box::of_size(CheckpointParts::of(run).counts()).cells() * Index{sizeof(std::uint64_t)};
  return CheckpointCells::bytes(run) + part_bytes + kFixedBytes + kFieldBytes * std::ssize(run.fields) +
         std::ssize(run.rule) + std::ssize(run.rule_source) + std::ssize(run.parameters) + std::ssize(run.replicas) +
         std::ssize(Json(run.data).dump()) + std::ssize(header.kept.measurements) + std::ssize(header.kept.space_time) +
         std::ssize(header.kept.added) + std::ssize(header.kept.analyses) + std::ssize(header.kept.film) +
         kAttemptBytes * std::ssize(header.attempts);
}

void lay_out_checkpoint(const fs::path& path, const CheckpointHeader& header) {
  const auto lock = hdf5::exclusive();
  // HDF5 does not recover from a file that it cannot close, so it is given none that is known not to fit.
  reserve(path, checkpoint_bytes(header));
  const Handle access = hdf5::file_access();
  const Handle creation(H5Pcreate(H5P_FILE_CREATE));
  constexpr unsigned kMaxInHeader = 1024;  // There, attributes are under its checksum.
  check(H5Pset_attr_phase_change(creation.get(), kMaxInHeader, 0));
  check(H5Pset_obj_track_times(creation.get(), false));
  Handle file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation.get(), access.get()));
  write_header(Attributes(file), header);
  write_bytes(file, kMeasurements, header.kept.measurements);
  write_bytes(file, kSpaceTime, header.kept.space_time);
  write_bytes(file, kObservers, header.kept.added);
  write_bytes(file, kAnalyses, header.kept.analyses);
  write_bytes(file, kFilm, header.kept.film);
  const CheckpointParts parts = CheckpointParts::of(header.run);
  const Point counts = parts.counts();
  Attributes(hdf5::make_dataset(file, kPartChecksums, {FieldType::kUnsigned, 8}, {counts.rbegin(), counts.rend()}))
      .set_integers("part_size", {parts.size.begin(), parts.size.end()});
  CheckpointCells::lay_out(file, header.run);
  file.close();
  // Creating the file gave the room back.
  reserve(path, static_cast<Index>(fs::file_size(path)));
}

#ifdef H5_HAVE_PARALLEL
bool writes_in_parallel() { return true; }
static void use_mpi_io(const Handle& access, MPI_Comm ranks) {
  check(H5Pset_fapl_mpio(access.get(), ranks, MPI_INFO_NULL));
}
#else
bool writes_in_parallel() { return false; }
static void use_mpi_io(const Handle& /*access*/, MPI_Comm /*ranks*/) { throw InputError("this HDF5 is serial"); }
#endif

CheckpointWriter::CheckpointWriter(const fs::path& path, MPI_Comm ranks) : collective_(ranks != MPI_COMM_NULL) {
  const auto lock = hdf5::exclusive();
  const Handle access = hdf5::file_access();
  if (collective_) use_mpi_io(access, ranks);
  // ROMIO takes what comes before a colon for a file system's name, and Open MPI overflows a buffer on a long path.
  constexpr std::size_t kLongestPath = 200;
  if (collective_ && (path.native().size() > kLongestPath || path.native().find(':') != std::string::npos)) {
    folder_ = Descriptor(::open(path.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  }
  const fs::path name = folder_ ? fmt::format("/proc/self/fd/{}", folder_.get()) / path.filename() : path;
  file_ = Handle(H5Fopen(name.c_str(), H5F_ACC_RDWR, access.get()));
  // A rank that fails alone must leave the file open, or it would wait for the others to close it too.
  if (collective_) check(H5Iinc_ref(file_.get()));
  cells_ = CheckpointCells(file_, read_fields(Attributes(file_)));
}

void CheckpointWriter::write(const Tile& tile) const { cells_.write(tile); }

void CheckpointWriter::close() {
  const auto lock = hdf5::exclusive();
  cells_.close();
  if (collective_) check(H5Idec_ref(file_.get()));
  file_.close();
}

void finish_checkpoint(const fs::path& path, std::span<const std::uint64_t> part_checksums, double seconds) {
  const auto lock = hdf5::exclusive();
  const Handle access = hdf5::file_access();
  Handle file(H5Fopen(path.c_str(), H5F_ACC_RDWR, access.get()));
  Handle data(H5Dopen2(file.get(), kPartChecksums, H5P_DEFAULT));
  const Handle in_memory = hdf5::make_space({part_checksums.size()});
  check(H5Dwrite(data.get(), H5T_NATIVE_UINT64, in_memory.get(), H5S_ALL, H5P_DEFAULT, part_checksums.data()));
  data.close();
  Attributes(file).set_number("checkpoint_seconds", seconds);
  file.close();
}

std::optional<CheckpointHeader> peek_checkpoint(const std::filesystem::path& path) {
  for (const std::filesystem::path& candidate : {path, previous_checkpoint(path)}) {
    try {
      return CheckpointReader(candidate).header();
    } catch (const InputError&) {
      continue;
    }
  }
  return std::nullopt;
}

bool check_is_no_checkpoint(const fs::path& path) {
  using enum CheckpointHeader::Role;
  CheckpointHeader::Role role = kUnknown;
  try {
    role = peek_workload_checkpoint(path) ? kCheckpoint : CheckpointReader(path).header().role;
  } catch (const NewerCheckpoint&) {
    return true;
  } catch (const InputError&) {
    return false;
  }
  if (role != kCheckpoint) return role == kUnknown;
  throw InputError("{} is a run's checkpoint, and would be lost: give this output another name, or remove the file",
                   path.string());
}

}  // namespace halocell::io
