#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/options/allocation_options.hpp"
#include "cli/options/device_options.hpp"
#include "cli/options/machine_options.hpp"
#include "cli/options/report_options.hpp"
#include "cli/options/rule_options.hpp"
#include "cli/options/run_options.hpp"
#include "measure/validation_records.hpp"
#include "model/scaling.hpp"
#include "report/report.hpp"
#include "report/result_data.hpp"
#include "report/tables.hpp"
#include "simulation/overheads.hpp"

namespace halocell::cli {
namespace {

constexpr std::string_view kPredictExamples = R"(  One run, given just as to 'halocell run':
    halocell predict --machine machine.json --size 65536x65536 --steps 100000
  Strong scaling to 4,096 GPUs on a machine that you do not have yet, with charts:
    halocell predict --machine h100-infiniband --size 1000000x1000000 --steps 100000 \
        --nodes 1..512 --gpus-per-node 8 --report scaling.html
  Weak scaling of a measured node on an assumed network:
    halocell predict --machine machine.json --network infiniband-hdr --ports-per-node 4 \
        --size 200000x200000 --steps 10000 --nodes 1,4,16,64 --gpus-per-node 4 --scaling weak
  The fewest nodes that finish within two hours:
    halocell predict --machine h100-infiniband --size 2000000x2000000 --steps 1000000 --deadline 2h
)";

OptionGroups predict_options() {
  OptionGroups groups = run_options();
  groups.insert(
      groups.end() - 1,
      {{"The machine's size (a LIST is like 1,2,6, or 1..64 for doublings; --slices takes one too)",
        {{"ranks", "LIST", "Ranks on one node. Default: 1."},
         {"nodes", "LIST", "Nodes, instead of --ranks."},
         {"gpus-per-node", "N", "Default: the profile's."},
         {"ranks-per-node", "N", "Default: one for each GPU, or one."},
         {"scaling", "strong|weak", "Weak grows the grid with the devices, from --size on the first. Default: strong."},
         {"deadline", "TIME", "Find the fewest nodes that finish in time: 90m, 2h or D-HH:MM:SS."},
         {"measured", "RECORD", "A record, or a folder of them, to draw in the report. Repeatable.", true}}},
       report_options()});
  return groups;
}

std::vector<model::Allocation> read_allocations(const Settings& settings, const model::Machine& machine) {
  constexpr std::size_t kMaxRows = 1024;
  for (const char* other : {"nodes", "ranks-per-node", "deadline"}) {
    if (settings.has("ranks") && settings.has(other))
      throw InputError("--ranks is for one node, and does not go with --{}", other);
  }
  std::vector<model::Allocation> allocations{read_allocation(settings, settings, machine)};
  const auto vary = [&](const std::string& name, Index most, const auto& set) {
    std::vector<model::Allocation> varied;
    for (const Index count : read_list(settings, name, most)) {
      for (const model::Allocation& allocation : allocations) set(varied.emplace_back(allocation), count);
      if (varied.size() > kMaxRows) throw InputError("a forecast has at most {} machine sizes", kMaxRows);
    }
    if (!varied.empty()) allocations = varied;
  };
  vary("slices", kMaxSlices, [](model::Allocation& each, Index count) { each.slices = static_cast<int>(count); });
  vary("ranks", 4096, [](model::Allocation& each, Index count) { each.ranks_per_node = count; });
  vary("nodes", kMaxDevices, [](model::Allocation& each, Index count) { each.nodes = count; });
  return allocations;
}

model::Job read_job(const Settings& settings) {
  ProblemRequest request = read_problem(settings);
  if (!request.input && !request.soup) request.soup = Soup{};  // The cells make no difference to the time.
  const Setup setup = resolve(request);
  return {.problem = setup.problem,
          .layout = read_layout(settings, setup.problem),
          .overheads = overheads_of(setup, read_outputs(settings))};
}

std::vector<model::Forecast> forecast_rows(const Settings& settings, const model::Machine& machine,
                                           const model::Job& job) {
  const std::vector<model::Allocation> allocations = read_allocations(settings, machine);
  const auto scaling = read_scaling(settings);
  const std::optional<double> deadline = settings.duration("deadline");
  if (!deadline) return model::forecast_scaling(machine, job, allocations, scaling);
  if (scaling == model::Scaling::kWeak)
    throw InputError("--deadline is for one grid, and does not go with --scaling weak");
  return {model::fewest_nodes(machine, job, allocations.front(), read_list(settings, "nodes", kMaxDevices), *deadline)};
}

void check_same_problem(const std::vector<model::Forecast>& rows, const model::Case& measured) {
  const Problem& ran = measured.forecast.job.problem;
  const auto same = [&](const model::Forecast& row) {
    const Problem& asked = row.job.problem;
    return asked.rule->identity() == ran.rule->identity() && asked.size == ran.size && asked.steps == ran.steps;
  };
  if (std::ranges::none_of(rows, same))
    throw InputError("{} is of another rule, size or count of steps than this forecast", measured.source);
}

void predict(const Settings& settings, const World& world, const Stopwatch& /*started*/) {
  world.on_root([&] {
    const GeneralSettings general = read_general(settings);
    const model::Machine machine = require_machine(settings);
    const std::vector<std::filesystem::path> records = record_files(settings.paths("measured"));
    const model::Job job = read_job(settings);
    check_reports(settings, with_rule_files(records, {job.problem.rule}));
    const std::vector<model::Forecast> rows = forecast_rows(settings, machine, job);
    const std::vector<model::Case> measured = read_cases(machine, records);
    for (const model::Case& each : measured) check_same_problem(rows, each);

    write_reports(settings, model::scaling_report(machine, rows, measured), to_csv(rows));
    std::string text = model::to_text(rows);
    for (const std::string& remark : remarks_on(machine, rows)) text += remark + "\n";
    print_result(general.json ? to_json(rows) : text);
  });
}

}  // namespace

Command predict_command() {
  return {"predict",        "Forecast a run's time and memory on any number of devices, without running it.",
          kPredictExamples, predict_options(),
          predict,          false};
}

}  // namespace halocell::cli
