#include "workloads/vlasov/checkpoint_file.hpp"

#include "base/digest.hpp"
#include "io/checkpoint/checkpoint_file.hpp"
#include "io/checkpoint/workload_checkpoint.hpp"

namespace halocell::workloads::vlasov {
namespace {

namespace hdf5 = io::hdf5;
using hdf5::Handle;

constexpr std::int64_t kClusterFormatVersion = 1;
constexpr FieldType kDoubles{FieldType::kReal, sizeof(double)};

/// A dataset has a row of doubles for each of its Rows.
template <class Row>
constexpr hsize_t kRowDoubles = sizeof(Row) / sizeof(double);  // NOLINT(bugprone-sizeof-expression): a Row may be one.

template <class Row>
std::string digest_of(const std::vector<Row>& rows) {
  return digest({reinterpret_cast<const char*>(rows.data()), std::span(rows).size_bytes()});
}

template <class Row>
void write_dataset(const Handle& file, const char* name, const std::vector<Row>& rows,
                   hsize_t columns = kRowDoubles<Row>) {
  const Handle data = hdf5::make_dataset(file, name, kDoubles, {rows.size() * kRowDoubles<Row> / columns, columns});
  hdf5::check(H5Dwrite(data.get(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, rows.data()));
  hdf5::Attributes(data).set_text("digest", digest_of(rows));
}

/// Gives its count of rows.
Index check_shape(const Handle& data, const char* name, Index most_rows, hsize_t columns) {
  const std::vector<hsize_t> extents = hdf5::extents_of(Handle(H5Dget_space(data.get())));
  if (extents.size() != 2 || extents[0] < 1 || std::cmp_greater(extents[0], most_rows) || extents[1] != columns)
    throw InputError("its dataset '{}' has the wrong shape", name);
  return static_cast<Index>(extents[0]);
}

template <class Row>
std::vector<Row> read_dataset(const Handle& file, const char* name, Index most_rows,
                              hsize_t columns = kRowDoubles<Row>) {
  const Handle data(H5Dopen2(file.get(), name, H5P_DEFAULT));
  std::vector<Row> rows(check_shape(data, name, most_rows, columns) * columns / kRowDoubles<Row>);
  hdf5::check(H5Dread(data.get(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, rows.data()));
  if (hdf5::Attributes(data).text("digest") != digest_of(rows)) throw InputError("its dataset '{}' is damaged", name);
  return rows;
}

/// The spaces of a piece of the particles: in memory, and in the file.
std::pair<Handle, Handle> piece_spaces(const Handle& particles, Index first, std::size_t count) {
  Handle in_file(H5Dget_space(particles.get()));
  Handle in_memory = hdf5::select(in_file, {static_cast<hsize_t>(first), 0}, {count, kRowDoubles<Particle>});
  return {std::move(in_memory), std::move(in_file)};
}

}  // namespace

ClusterWriter::ClusterWriter(const std::filesystem::path& path, const SavedCluster& saved) {
  const auto lock = hdf5::exclusive();
  const Handle access = hdf5::file_access();
  file_ = Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.get()));
  io::mark_workload_checkpoint(file_, {"vlasov", saved.grid.status.step});
  const hdf5::Attributes attributes(file_);
  attributes.set_number("format_version", kClusterFormatVersion);
  attributes.set_text("identity", saved.identity);
  attributes.set_number("checksum", saved.checksum);
  attributes.set_number<std::int64_t>("trapped", saved.grid.status.ending == scheme::kTrapped ? 1 : 0);
  write_dataset(file_, "history", saved.history);
  write_dataset(file_, "nodes", saved.grid.nodes);
  write_dataset(file_, "table", saved.grid.table, scheme::kTableColumns);
  particles_ =
      hdf5::make_dataset(file_, "particles", kDoubles, {static_cast<hsize_t>(saved.particles), kRowDoubles<Particle>});
}

void ClusterWriter::append(std::span<const Particle> piece) {
  const auto lock = hdf5::exclusive();
  const auto [in_memory, in_file] = piece_spaces(particles_, written_, piece.size());
  hdf5::check(H5Dwrite(particles_.get(), H5T_NATIVE_DOUBLE, in_memory.get(), in_file.get(), H5P_DEFAULT, piece.data()));
  written_ += std::ssize(piece);
}

void ClusterWriter::close() {
  const auto lock = hdf5::exclusive();
  particles_.close();
  file_.close();
}

ClusterReader::ClusterReader(const std::filesystem::path& path) {
  const auto lock = hdf5::exclusive();
  const Handle access = hdf5::file_access();
  file_ = Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.get()));
  const std::optional<io::WorkloadCheckpoint> mark = io::workload_checkpoint_of(file_);
  if (!mark || mark->workload != "vlasov") throw InputError("it is no checkpoint of halocell vlasov");
  const hdf5::Attributes attributes(file_);
  if (attributes.number<std::int64_t>("format_version") > kClusterFormatVersion)
    throw io::NewerCheckpoint("{} is from a newer halocell", path.string());
  particles_ = Handle(H5Dopen2(file_.get(), "particles", H5P_DEFAULT));
  saved_ = {attributes.text("identity"),
            check_shape(particles_, "particles", kMaxParticles, kRowDoubles<Particle>),
            attributes.number<std::uint64_t>("checksum"),
            {{mark->steps, attributes.number<std::int64_t>("trapped") != 0 ? scheme::kTrapped : scheme::kGoesOn},
             read_dataset<scheme::Node>(file_, "nodes", kMaxRadialCells + 1),
             read_dataset<double>(file_, "table", kMaxRadialCells + 1, scheme::kTableColumns)},
            read_dataset<scheme::Reading>(file_, "history", kMaxClusterSteps + 1)};
  if (std::ssize(saved_.history) - 1 != mark->steps ||
      saved_.grid.table.size() != saved_.grid.nodes.size() * scheme::kTableColumns)
    throw InputError("its datasets do not fit each other");
}

ParticleSource ClusterReader::particles() const {
  return {"its particles", saved_.particles, [this](Index first, std::span<Particle> to) {
            const auto lock = hdf5::exclusive();
            const auto [in_memory, in_file] = piece_spaces(particles_, first, to.size());
            hdf5::check(
                H5Dread(particles_.get(), H5T_NATIVE_DOUBLE, in_memory.get(), in_file.get(), H5P_DEFAULT, to.data()));
          }};
}

std::uint64_t checksum_of(const ParticleSource& source, const Range& range) {
  std::uint64_t checksum = 0;
  std::vector<Particle> piece;
  for (Index number = range.first, end = range.first + range.count; number < end;) {
    piece.resize(std::min(kPieceParticles, end - number));
    source.read(number, piece);
    for (const auto& [r, w, l, n] : piece) checksum += scheme::particle_hash(number++, r, w, l, n);
  }
  return checksum;
}

}  // namespace halocell::workloads::vlasov
