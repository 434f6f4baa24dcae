#include "measure/sparse_benchmark.hpp"

#include "base/atomic_file.hpp"
#include "base/files.hpp"
#include "measure/benchmark_runs.hpp"
#include "measure/trial_runs.hpp"

namespace halocell::measure {
namespace {

namespace fs = std::filesystem;

/// Bill Gosper's glider gun.
constexpr std::string_view kGosperGun =
    "x = 36, y = 9, rule = B3/S23\n"
    "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!\n";

std::optional<fs::path> find_rake_breeder(std::vector<fs::path> folders) {
  folders.emplace_back("/usr/share/golly/Rules");
  for (const fs::path& folder : folders) {
    for (const char* within : {"rake-breeder.rle", "../Patterns/Life/Breeders/rake-breeder.rle"}) {
      if (std::error_code missing; fs::exists(folder / within, missing)) return folder / within;
    }
  }
  return std::nullopt;
}

/// The ring spreads by about 0.8 cells in a generation. At the mean of its radii, it crosses 1% of the squares of a
/// 128th of the grid's side.
simulation::Setup fire_front(Index side) {
  const Parameters ring{{"centre", real(side) / 2}, {"radius", real(side) * 0.135}};
  return {.problem = {example_rule("fire-front.hpp", ring), {side, side, 1}, all_axes(Boundary::kDead), side / 16}};
}

}  // namespace

std::vector<std::string_view> sparse_row_names() { return {"rake-breeder", "gosper-gun", "fire-front", "dense-soup"}; }

std::optional<SparseRow> measure_sparse_row(std::string_view name, const BenchmarkRequest& request, Index shrink,
                                            simulation::RunOptions options) {
  const TemporaryFolder folder;
  simulation::Setup setup;
  if (name == "rake-breeder") {
    const std::optional<fs::path> file = find_rake_breeder(request.rule_folders);
    if (!file) return std::nullopt;
    setup = simulation::resolve({.steps = 50'000 / shrink, .input = file});
  } else if (name == "gosper-gun") {
    write_file(folder / "gun.rle", kGosperGun);
    setup = simulation::resolve({.steps = 100'000 / shrink, .input = folder / "gun.rle"});
  } else if (name == "fire-front") {
    setup = fire_front(std::max<Index>(16384 / shrink, 64));
  } else {
    const Index side = 65536 / shrink;
    setup = {.problem = {rules::parse_rule("B3/S23"), {side, side, 1}, all_axes(Boundary::kTorus), 2048},
             .soup = Soup{}};
  }
  // Computing every cell of these patterns' boxes would take a core minutes.
  const bool compares =
      !setup.problem.plane || options.devices.backend == DeviceKind::kCuda || setup.problem.steps <= 10'000;
  // In turns, so that a machine that changes its pace favours neither.
  Tries skipping;
  Tries dense;
  for (std::size_t i = 0; i < skipping.size(); ++i) {
    options.engine.skips = engine::Skips::kWherePaying;
    skipping.at(i) = run_silently(setup, options);
    options.engine.skips = engine::Skips::kNever;
    dense.at(i) = compares ? run_silently(setup, options) : skipping.front();
    if (skipping.at(i).totals != dense.at(i).totals) throw Failure("the runs of row {} differ in their cells", name);
  }
  return SparseRow{std::string(name), median_of(skipping),
                   compares ? std::optional(median_of(dense).step_seconds) : std::nullopt};
}

}  // namespace halocell::measure
