#include <nlohmann/json.hpp>

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/options/device_options.hpp"
#include "cli/options/rule_options.hpp"
#include "io/parameters_json.hpp"
#include "io/record/record_json.hpp"
#include "measure/benchmark.hpp"
#include "simulation/tuning_store.hpp"

namespace halocell::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kBenchExamples = R"(  The whole table, on a GPU if there is one:
    halocell bench
  Two rows with their default shapes, as JSON to compare with another build's:
    halocell bench life ising --untuned --json
)";

std::string_view bound_of(const BenchmarkRow& row) { return row.bound() < row.memory_bound ? "logic" : "memory"; }

std::string as_json(const Benchmark& benchmark) {
  Json rows = Json::array();
  for (const BenchmarkRow& row : benchmark.rows) {
    const Record& record = row.record;
    const Problem& problem = record.problem;
    rows.push_back({{"name", row.name},
                    {"rule", problem.rule->name()},
                    {"parameters", json_of(problem.rule->parameters())},
                    {"size", problem.along_axes(problem.size)},
                    {"boundary", format_boundaries(problem.boundaries, problem.dimensions())},
                    {"steps", problem.steps},
                    {"checksum", format_checksum(record.tally.checksum)},
                    {"shape", format_shape(record.shape)},
                    {"gates", or_null(record.gates)},
                    {"cell_updates_per_second", record.cell_updates_per_second()},
                    {"logic_bound_cells_per_second", or_null(row.logic_bound)},
                    {"memory_bound_cells_per_second", row.memory_bound},
                    {"bound_by", bound_of(row)},
                    {"share_of_bound", record.cell_updates_per_second() / row.bound()}});
  }
  Json techniques = Json::array();
  for (const Technique& technique : benchmark.techniques) {
    techniques.push_back({{"name", technique.name},
                          {"workload", technique.workload},
                          {"cells_per_second_with", technique.with},
                          {"cells_per_second_without", technique.without}});
  }
  const DeviceDescription& device = benchmark.device;
  return json_text(
      Json{{"format_version", 1},
           {"backend", name_of(device.kind)},
           {"device", {{"name", device.name}, {"target", device.target}, {"processors", device.processors}}},
           {"gates_per_second", benchmark.peaks.gates_per_second},
           {"bytes_per_second", benchmark.peaks.bytes_per_second},
           {"textbook_cell_updates_per_second", benchmark.peaks.textbook_cells_per_second},
           {"rows", rows},
           {"techniques", techniques}});
}

std::string as_text(const Benchmark& benchmark) {
  constexpr auto kLine = "{:<15}{:<16}{:<14}{:<7}{:<11}{}\n";
  const DeviceDescription& device = benchmark.device;
  const Peaks& peaks = benchmark.peaks;
  std::string text = fmt::format(
      "{}, {}, {}\nceilings  {:.4g} gates/s on 32-bit words, and {}/s in a copy\ntextbook  {:.3g} cell updates/s of "
      "Life, with a byte for each cell\n\n",
      device.name, device.target,
      counted(device.processors, device.kind == DeviceKind::kCuda ? "multiprocessor" : "thread"),
      peaks.gates_per_second, format_bytes(peaks.bytes_per_second), peaks.textbook_cells_per_second);
  text += fmt::format(kLine, "row", "grid", "shape", "gates", "updates/s", "share of its bound");
  for (const BenchmarkRow& row : benchmark.rows) {
    const Record& record = row.record;
    const double rate = record.cell_updates_per_second();
    text +=
        fmt::format(kLine, row.name, format_extents(record.problem.size, record.problem.dimensions()),
                    format_shape(record.shape), record.gates ? std::to_string(*record.gates) : "",
                    fmt::format("{:.3g}", rate), fmt::format("{:.0f}% of {}", 100 * rate / row.bound(), bound_of(row)));
  }
  if (benchmark.techniques.empty()) return text;
  constexpr auto kTechniqueLine = "{:<20}{:<17}{:<11}{:<11}{}\n";
  text += '\n';
  text += fmt::format(kTechniqueLine, "technique", "workload", "cells/s", "without", "worth");
  for (const Technique& technique : benchmark.techniques) {
    text += fmt::format(kTechniqueLine, technique.name, technique.workload, fmt::format("{:.3g}", technique.with),
                        fmt::format("{:.3g}", technique.without),
                        fmt::format("{:.2f} times", technique.with / technique.without));
  }
  return text;
}

void bench(const Settings& settings, const World& world, const Stopwatch& /*started*/) {
  world.agree([&] {
    if (world.size() > 1) throw InputError("bench runs in one process: start it alone");
  });
  const GeneralSettings general = read_general(settings);
  Console console(voice_for(world, general.quiet));
  BenchmarkRequest request{.devices = read_device_request(settings),
                           .tuned_shapes = settings.enabled("untuned") ? TunedShapes{} : remembered_shapes(console),
                           .rule_folders = read_rule_options(settings).folders,
                           .shrink = settings.integer("shrink", 1, 1024),
                           .techniques = settings.enabled("techniques")};
  for (const Sourced& name : settings.all("row")) request.rows.push_back(name.text);
  const Benchmark benchmark = run_benchmark(request, console);
  print_result(general.json ? as_json(benchmark) : as_text(benchmark));
}

}  // namespace

Command bench_command() {
  const OptionGroup own{
      "The table",
      {{"row", "NAME", "Run only this row. Plain arguments are rows too.", true, true},
       {"untuned", nullptr, "Take the default shapes, whatever 'halocell tune' has found."},
       {"techniques", nullptr, "Also run each row without each technique, to show what that is worth."},
       {"shrink", "N", "Divide a flat grid's sides by this power of 2. Default: 1 on a GPU, else 16."},
       rule_dir_option(),
       backend_option(),
       {"threads", "N", "CPU threads. Default: one for each core."},
       {"devices", "N", "The GPU to drive. Default: 0."}}};
  return {"bench",        "Measure the table of speeds, and the device's ceilings.",
          kBenchExamples, {own, general_options()},
          bench,          false};
}

}  // namespace halocell::cli
