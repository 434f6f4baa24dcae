// benchmark(), and the table that it reports.
#include "measure/benchmark.hpp"

#include <halocell/measure.hpp>
#include <nlohmann/json.hpp>

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "io/parameters_json.hpp"
#include "io/record/record_json.hpp"
#include "simulation/api/translation.hpp"
#include "simulation/forecasting.hpp"

namespace halocell::api {
namespace {

using Json = nlohmann::ordered_json;

std::string_view bound_of(const measure::BenchmarkRow& row) {
  return row.bound() < row.memory_bound ? "logic" : "memory";
}

Json sparse_json(const measure::Benchmark& benchmark) {
  Json rows = Json::array();
  for (const auto& [name, record, unskipped_seconds] : benchmark.sparse_rows) {
    rows.push_back({{"name", name},
                    {"size", record.problem.along_axes(record.problem.size)},
                    {"steps", record.problem.steps},
                    {"population", record.totals.population},
                    {"checksum", io::format_checksum(record.totals.checksum)},
                    {"step_seconds", record.step_seconds},
                    {"unskipped_step_seconds", or_null(unskipped_seconds)},
                    {"computed_share", record.computed_share()},
                    {"bytes_per_device", record.bytes_per_device}});
  }
  return rows;
}

std::string sparse_text(const measure::Benchmark& benchmark) {
  constexpr auto kLine = "{:<15}{:<16}{:<8}{:<11}{:<12}{:<10}{}\n";
  if (benchmark.sparse_rows.empty()) return "";
  std::string text =
      '\n' + fmt::format(kLine, "row", "last grid", "steps", "stepping", "--skip off", "computed", "memory");
  for (const auto& [name, record, unskipped_seconds] : benchmark.sparse_rows) {
    text +=
        fmt::format(kLine, name, format_extents(record.problem.size, 2), record.problem.steps,
                    format_seconds(record.step_seconds), unskipped_seconds ? format_seconds(*unskipped_seconds) : "",
                    fmt::format("{:.3g}%", 100 * record.computed_share()), format_bytes(real(record.bytes_per_device)));
  }
  return text;
}

std::string as_json(const measure::Benchmark& benchmark) {
  Json rows = Json::array();
  for (const measure::BenchmarkRow& row : benchmark.rows) {
    const auto& record = row.record;
    const auto& problem = record.problem;
    rows.push_back({{"name", row.name},
                    {"rule", problem.rule->name()},
                    {"parameters", io::json_of(problem.rule->parameters())},
                    {"size", problem.along_axes(problem.size, problem.replica_depth())},
                    {"boundary", format_boundaries(problem.boundaries, problem.dimensions())},
                    {"steps", problem.steps},
                    {"checksum", io::format_checksum(record.totals.checksum)},
                    {"shape", format_config(record.config)},
                    {"gates", or_null(record.gates)},
                    {"cell_updates_per_second", record.cell_updates_per_second()},
                    {"logic_bound_cells_per_second", or_null(row.logic_bound)},
                    {"memory_bound_cells_per_second", row.memory_bound},
                    {"bound_by", bound_of(row)},
                    {"share_of_bound", record.cell_updates_per_second() / row.bound()}});
  }
  Json techniques = Json::array();
  for (const measure::Technique& technique : benchmark.techniques) {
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
           {"sparse_rows", sparse_json(benchmark)},
           {"techniques", techniques}});
}

std::string as_text(const measure::Benchmark& benchmark) {
  constexpr auto kLine = "{:<15}{:<16}{:<14}{:<7}{:<11}{}\n";
  const DeviceDescription& device = benchmark.device;
  const kernels::Peaks& peaks = benchmark.peaks;
  std::string text = fmt::format(
      "{}, {}, {}\nceilings  {:.4g} gates/s on 32-bit words, and {}/s in a copy\ntextbook  {:.3g} cell updates/s of "
      "Life, with a byte for each cell\n",
      device.name, device.target,
      counted(device.processors, device.kind == DeviceKind::kCuda ? "multiprocessor" : "thread"),
      peaks.gates_per_second, format_bytes(peaks.bytes_per_second), peaks.textbook_cells_per_second);
  if (!benchmark.rows.empty())
    text += '\n' + fmt::format(kLine, "row", "grid", "config", "gates", "updates/s", "share of its bound");
  for (const measure::BenchmarkRow& row : benchmark.rows) {
    const auto& record = row.record;
    const double rate = record.cell_updates_per_second();
    text +=
        fmt::format(kLine, row.name, format_extents(record.problem.replica_size(), record.problem.dimensions()),
                    format_config(record.config), record.gates ? std::to_string(*record.gates) : "",
                    fmt::format("{:.3g}", rate), fmt::format("{:.0f}% of {}", 100 * rate / row.bound(), bound_of(row)));
  }
  text += sparse_text(benchmark);
  if (benchmark.techniques.empty()) return text;
  constexpr auto kTechniqueLine = "{:<20}{:<17}{:<11}{:<11}{}\n";
  text += '\n';
  text += fmt::format(kTechniqueLine, "technique", "workload", "cells/s", "without", "worth");
  for (const measure::Technique& technique : benchmark.techniques) {
    text += fmt::format(kTechniqueLine, technique.name, technique.workload, fmt::format("{:.3g}", technique.with),
                        fmt::format("{:.3g}", technique.without),
                        fmt::format("{:.2f} times", technique.with / technique.without));
  }
  return text;
}

}  // namespace

Options options_of(BenchmarkSpec& spec) {
  const OptionGroup devices = device_options(spec.layout);
  const auto with_help = [&](const char* name, const char* value, const char* help) {
    Option option = *std::ranges::find(devices.options, name, &Option::name);
    std::tie(option.value, option.help) = std::pair(value, help);
    return option;
  };
  return {{"The table",
           {row({"row", "NAME", "Run only this row. Plain arguments are rows too.", Option::kPositional}, spec.rows,
                any_text()),
            row({"untuned", "", "Take the default kernel configs, whatever 'halocell tune' has found."}, spec.untuned,
                on_or_off()),
            row({"techniques", "", "Also run each row without each technique, to show what that is worth."},
                spec.techniques, on_or_off()),
            row({"shrink", "N", "Divide a 2D grid's sides by this power of 2. Default: 1 on a GPU, else 16."},
                spec.shrink, whole<Index>(1, 1024)),
            rule_dir_option(spec.rule_dirs), backend_option(spec.layout.backend),
            with_help("threads", "N", "CPU threads. Default: one for each core."),
            with_help("devices", "N", "The GPU to drive. Default: 0.")}},
          general_options()};
}

Report benchmark(const BenchmarkSpec& spec, const Context& context) {
  return on_ranks(context, {}, [&](const comm::World& world, Reporter& reporter) {
    world.agree([&] {
      to_flags(spec);
      if (world.size() > 1) throw InputError("bench runs in one process: start it alone");
    });
    const measure::Benchmark found = measure::run_benchmark(
        {devices_of({.backend = spec.layout.backend, .threads = spec.layout.threads, .gpus = spec.layout.gpus}),
         spec.untuned ? TunedConfigs{} : simulation::remembered_configs(reporter), spec.rows,
         rule_options_of(spec.rule_dirs, {}).folders, spec.shrink, spec.techniques},
        reporter);
    return Report{as_text(found), as_json(found)};
  });
}

}  // namespace halocell::api
