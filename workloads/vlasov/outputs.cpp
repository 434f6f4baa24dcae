#include "workloads/vlasov/outputs.hpp"

#include "base/atomic_file.hpp"
#include "base/file_kind.hpp"
#include "io/arrays/npy.hpp"
#include "io/checkpoint/checkpoint_paths.hpp"
#include "report/plot.hpp"

namespace halocell::workloads::vlasov {
namespace {

namespace fs = std::filesystem;

template <class Row>
std::string npy_start(Index rows) {
  return io::npy_header({FieldType::kReal, sizeof(double)}, {rows, sizeof(Row) / sizeof(double)});
}

template <class Row>
std::string_view bytes_of(std::span<const Row> rows) {
  return {reinterpret_cast<const char*>(rows.data()), rows.size_bytes()};
}

/// Of a long history, it keeps the least and the greatest of each stretch, so that no oscillation is aliased.
report::Series curve_of(std::span<const api::VlasovRow> history, double api::VlasovRow::*column, int colour) {
  constexpr Index kMostStretches = 600;
  report::Series curve{"", report::Series::kCurve, colour, {}};
  const Index length = ceil_div(std::ssize(history), kMostStretches);
  for (Index first = 0; first < std::ssize(history); first += length) {
    const auto stretch = history.subspan(first, std::min(length, std::ssize(history) - first));
    const auto [least, greatest] = std::ranges::minmax_element(stretch, {}, column);
    const auto [earlier, later] = std::minmax(least, greatest);
    curve.dots.push_back({earlier->time, *earlier.*column, ""});
    if (later != earlier) curve.dots.push_back({later->time, *later.*column, ""});
  }
  return curve;
}

}  // namespace

Index checkpoint_bytes(const Problem& problem) {
  return problem.particles * Index{sizeof(Particle)} +
         (problem.cells + 1) * Index{sizeof(scheme::Node) + scheme::kTableColumns * sizeof(double)};
}

void check_outputs(const api::VlasovOutputs& outputs, const Problem& problem, std::vector<fs::path> inputs) {
  const auto claim = [&](const fs::path& path) {
    check_spares(path, inputs);
    inputs.push_back(path);
  };
  if (const fs::path& path = outputs.checkpoint.path; !path.empty()) {
    check_extension(path, ".h5");
    std::error_code missing;
    // One that is there may be all that a finished run needs.
    check_writable_as_hdf5(path, fs::exists(path, missing) ? 0 : checkpoint_bytes(problem));
    claim(path);
    claim(io::previous_checkpoint(path));
  }
  const auto check = [&](const std::optional<fs::path>& path, std::string_view extension, Index bytes = 0) {
    if (!path) return;
    claim(*path);
    check_extension(*path, extension);
    check_writable(*path, bytes);
  };
  check(outputs.particles, ".npy", problem.particles * Index{sizeof(Particle)});
  check(outputs.fields, ".npy");
  check(outputs.stats, ".csv");
  check(outputs.plot, ".svg");
  check(outputs.record, ".json");
}

void write_particles(const fs::path& path, Cluster& cluster, const comm::World& world) {
  std::optional<AtomicFile> file;
  world.on_root([&] { file.emplace(path).write(npy_start<Particle>(cluster.problem().particles)); });
  cluster.gather([&](std::span<const Particle> piece) { file->write(bytes_of(piece)); });
  world.on_root([&] { file->commit(); });
}

void write_fields(const fs::path& path, std::span<const api::VlasovNode> fields) {
  write_file(path, npy_start<api::VlasovNode>(std::ssize(fields)).append(bytes_of(fields)));
}

void write_stats(const fs::path& path, std::span<const api::VlasovRow> history) {
  AtomicFile file(path);
  file.write("time,adm_mass,max_compactness,central_lapse\n");
  for (const api::VlasovRow& row : history)
    file.write(fmt::format("{},{},{},{}\n", row.time, row.adm_mass, row.max_compactness, row.central_lapse));
  file.commit();
}

void write_plot(const fs::path& path, std::span<const api::VlasovRow> history, const std::string& title) {
  const auto chart = [&](const std::string& name, const std::string& label, double api::VlasovRow::*column,
                         int colour) {
    return report::plot_svg(title + ": " + name, {"time"}, {label, report::Axis::kFitted},
                            {curve_of(history, column, colour)});
  };
  write_file(path, report::stacked_svg({chart("lapse", "central lapse", &api::VlasovRow::central_lapse, 0),
                                        chart("compactness", "greatest 2m/r", &api::VlasovRow::max_compactness, 1)}));
}

}  // namespace halocell::workloads::vlasov
