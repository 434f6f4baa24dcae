// forecast() and predict(), and validate(), which holds such forecasts against runs.
#include <algorithm>

#include "base/atomic_file.hpp"
#include "base/file_kind.hpp"
#include "base/text.hpp"
#include "io/checkpoint/checkpoint_file.hpp"
#include "kernels/kernels.hpp"
#include "measure/block_probe.hpp"
#include "measure/skipping_probe.hpp"
#include "measure/validation.hpp"
#include "model/scaling.hpp"
#include "plan/plane.hpp"
#include "report/figures.hpp"
#include "report/report.hpp"
#include "report/tables.hpp"
#include "simulation/api/translation.hpp"
#include "simulation/checkpoint/checkpointer.hpp"
#include "simulation/checkpoint/snapshot.hpp"
#include "simulation/forecasting.hpp"
#include "simulation/outputs/formats.hpp"

namespace halocell::api {
namespace {

OptionGroup report_options(ReportFiles& files) {
  return {"Reports",
          {row({"report", "FILE", "One page of HTML, with charts."}, files.html, file_name()),
           row({"csv", "FILE", "The same figures as a table."}, files.csv, file_name())}};
}

/// Throws now if one cannot be written, or would replace a file that a flag names or one of `read`.
void check_reports(const ReportFiles& files, const Flags& flags, std::vector<std::filesystem::path> read) {
  std::ranges::copy(existing(flags, {"config", "machine", "input"}), std::back_inserter(read));
  for (const auto& [path, extension] : {std::pair(files.html, ".html"), std::pair(files.csv, ".csv")}) {
    if (!path) continue;
    check_writable(*path);
    check_spares(*path, read);
    check_extension(*path, extension);
    read.push_back(*path);
  }
}

void write_reports(const ReportFiles& files, const std::string& html, const std::string& csv) {
  if (files.html) write_file(*files.html, html);
  if (files.csv) write_file(*files.csv, csv);
}

model::Job job_of(const RunSpec& run, const Flags& flags, const simulation::Setup& setup) {
  model::Job job{.problem = setup.problem,
                 .layout = layout_of(run.layout, flags, setup.problem),
                 .overheads = simulation::overheads_of(setup, run.outputs)};
  job.is_cached = [](const Plan& plan) { return kernels::is_cached(plan, KernelCache()); };
  const Checkpoints& checkpoint = run.outputs.checkpoint;
  if (std::error_code ignored; !checkpoint || !checkpoint.resume || !std::filesystem::exists(checkpoint.path, ignored))
    return job;
  // It goes on from where it stands, and reads that in place of its input.
  const simulation::Setup resumed = simulation::with_resumed_seeds(simulation::resolve(request_of(run.problem, flags)),
                                                                   checkpoint.path, comm::World());
  const io::CheckpointHeader header =
      simulation::fit_to_resume(io::CheckpointReader(checkpoint.path).header(), resumed,
                                simulation::identity_of(resumed, comm::World()), checkpoint.path.string());
  job.problem.steps -= header.steps_done();
  if (job.problem.plane) job.problem.size = header.run.grid.size + fastest_growth(job.problem) * 2;
  job.overheads = simulation::overheads_of({job.problem}, run.outputs);
  job.overheads.snapshot_bytes += job.problem.packed_bytes();
  return job;
}

Forecast published(const model::Forecast& found, Layout layout) {
  layout.split = found.job.problem.along_axes(*found.job.layout.split);
  layout.halo_depth = found.job.layout.halo_depth;
  layout.overlap = found.job.layout.overlap;
  layout.slices = static_cast<int>(found.job.placement.slices);
  return {found.step_seconds,
          found.low_seconds,
          found.high_seconds,
          found.total_seconds,
          found.efficiency(),
          found.gpu_hours,
          found.node_hours,
          found.bytes_per_device,
          found.fits,
          found.bottleneck,
          found.unmeasured,
          layout,
          std::string(name_of(found.grade)),
          found.low_total_seconds,
          found.high_total_seconds,
          found.likely_step_seconds};
}

std::vector<model::Allocation> allocations_of(const PredictionSpec& spec, const Flags& flags,
                                              const model::Machine& machine) {
  constexpr std::size_t kMaxRows = 1024;
  for (const char* other : {"nodes", "ranks-per-node", "deadline"}) {
    if (!spec.ranks.empty() && find_flag(flags, other) != nullptr)
      throw InputError("--ranks is for one node, and does not go with --{}", other);
  }
  std::vector allocations{allocation_of({1, spec.ranks_per_node, spec.gpus_per_node},
                                        !spec.nodes.empty() || spec.deadline_seconds, spec.run.layout, machine)};
  const auto vary = [&](const std::vector<Index>& counts, const auto& set) {
    std::vector<model::Allocation> varied;
    for (const Index count : counts) {
      for (const model::Allocation& allocation : allocations) set(varied.emplace_back(allocation), count);
      if (varied.size() > kMaxRows) throw InputError("a forecast has at most {} machine sizes", kMaxRows);
    }
    if (!varied.empty()) allocations = varied;
  };
  vary(spec.slices, [](model::Allocation& each, Index count) { each.slices = static_cast<int>(count); });
  vary(spec.ranks, [](model::Allocation& each, Index count) { each.ranks_per_node = count; });
  vary(spec.nodes, [](model::Allocation& each, Index count) { each.nodes = count; });
  return allocations;
}

std::vector<model::Forecast> forecast_rows(const PredictionSpec& spec, const Flags& flags,
                                           const model::Machine& machine, const model::Job& job) {
  const std::vector<model::Allocation> allocations = allocations_of(spec, flags, machine);
  if (!spec.deadline_seconds)
    return model::forecast_scaling(machine, job, allocations, static_cast<model::Scaling>(spec.scaling));
  if (spec.scaling == Scaling::kWeak)
    throw InputError("--deadline is for one grid, and does not go with --scaling weak");
  return {model::fewest_nodes(machine, job, allocations.front(), spec.nodes, *spec.deadline_seconds)};
}

void check_same_problem(const std::vector<model::Forecast>& rows, const model::Case& measured) {
  const halocell::Problem& ran = measured.forecast.job.problem;
  const auto same = [&](const model::Forecast& row) {
    const halocell::Problem& asked = row.job.problem;
    return asked.rule->identity() == ran.rule->identity() && asked.size == ran.size && asked.steps == ran.steps;
  };
  if (std::ranges::none_of(rows, same))
    throw InputError("{} is of another rule, size or count of steps than this forecast", measured.source);
}

/// The folder whose file system a run's checkpoints go to, if it writes any.
std::optional<std::filesystem::path> storage_of(const Outputs& outputs) {
  const auto snapshot = std::ranges::find_if(outputs.files, simulation::is_snapshot);
  if (!outputs.checkpoint && snapshot == outputs.files.end()) return std::nullopt;
  return std::filesystem::absolute(outputs.checkpoint ? outputs.checkpoint.path : *snapshot).parent_path();
}

Prediction predict_alone(const PredictionSpec& spec, double mpi_seconds, const comm::World& alone, Reporter& reporter) {
  const Flags flags = to_flags(spec);
  const Layout& layout = spec.run.layout;
  checked_flags(spec.run);
  model::Machine machine = required_machine(layout.assumptions, flags, layout.backend);
  if (spec.gpus_per_node && !machine.is_gpu())
    reporter.warning("the profile is of CPUs, so a rank takes each GPU's place");
  const std::vector<std::filesystem::path> records = measure::record_files(spec.measured);
  const simulation::Setup setup = setup_to_time(spec.run.problem, flags);
  const double lowering_seconds = measure::seconds_to_lower(*setup.problem.rule);
  const model::Job job = job_of(spec.run, flags, setup);
  check_reports(spec.reports, flags, with_rule_files(records, {job.problem.rule}));
  if (spec.figures) report::check_figures(*spec.figures);
  std::vector<model::Forecast> rows = forecast_rows(spec, flags, machine, job);
  if (spec.probe) {
    measure::ProbeRequest request{{}, setup, lowering_seconds, storage_of(spec.run.outputs), mpi_seconds, &reporter};
    if (!setup.input && !spec.run.problem.soup) request.start = simulation::with_usual_start(setup.problem);
    request.start.layers = setup.layers;
    for (const model::Forecast& row : rows) request.jobs.emplace_back(row.job).layout = job.layout;
    measure::probe_jobs(request, alone, machine);
    measure::keep_probes(machine, find_flag(flags, "machine")->text, request.storage.has_value(), reporter);
    rows = forecast_rows(spec, flags, machine, job);
    if (layout.skip) measure::add_likely_times(machine, request.start, rows, reporter);
    if (!std::ranges::all_of(rows, &model::Forecast::fits))
      reporter.warning("a block that does not fit in memory is not probed");
  }
  const std::vector<model::Case> measured = measure::read_cases(machine, records);
  for (const model::Case& each : measured) check_same_problem(rows, each);
  write_reports(spec.reports, report::scaling_report(machine, rows, measured), report::to_csv(rows));
  if (spec.figures) report::write_figures(*spec.figures, machine, rows, measured);

  Prediction prediction{{report::to_text(rows), report::to_json(rows)}};
  for (const std::string& remark : report::remarks_on(machine, rows)) prediction.text += remark + "\n";
  prediction.text += report::remark_on_ranges(rows) + "\n";
  for (const model::Forecast& each : rows) prediction.rows.push_back(published(each, layout));
  return prediction;
}

std::vector<model::Case> cases_of(const model::Machine& machine, const std::vector<halocell::Record>& records) {
  std::vector<model::Case> cases;
  cases.reserve(records.size());
  for (const halocell::Record& record : records) cases.push_back(model::compare(machine, record, ""));
  return cases;
}

}  // namespace

Forecast forecast(const Problem& problem, const Layout& layout, const Allocation& allocation) {
  return translating_errors(1, [&] {
    if (layout.machine.empty()) throw InputError("a forecast needs a layout that names a machine");
    if (std::min({allocation.nodes, allocation.ranks_per_node.value_or(1), allocation.gpus_per_node.value_or(1)}) < 1)
      throw InputError("an allocation's counts must be at least 1");
    const Flags flags = checked_flags({problem, layout});
    const model::Machine machine = required_machine(layout.assumptions, flags, layout.backend);
    model::Job job = job_of({problem, layout}, flags, setup_to_time(problem, flags));
    job.placement = model::place(machine, allocation_of(allocation, true, layout, machine));
    return published(model::forecast(machine, job), layout);
  });
}

Options options_of(PredictionSpec& spec) {
  Options options = options_of(spec.run);
  for (OptionGroup& group : options)
    std::erase_if(group.options, [](const Option& option) { return option.name == "slices"; });
  const OptionGroup size{
      "The machine's size (a LIST is like 1,2,6, or 1..64 for doublings)",
      {row({"ranks", "LIST", "Ranks on one node. Default: 1."}, spec.ranks, counts(kMaxPerNode)),
       row({"nodes", "LIST", "Nodes, instead of --ranks."}, spec.nodes, counts(kMaxDevices)),
       row({"slices", "LIST", "Cut each GPU into so many devices."}, spec.slices, counts(simulation::kMaxSlices)),
       row({"gpus-per-node", "N", "Default: the profile's."}, spec.gpus_per_node, whole<Index>(1, kMaxPerNode)),
       row({"ranks-per-node", "N", "Default: one for each GPU, or one."}, spec.ranks_per_node,
           whole<Index>(1, kMaxPerNode)),
       row({"scaling", "strong|weak",
            "Weak grows the grid with the devices, from --size on the first. Default: strong."},
           spec.scaling, one_of<Scaling>({"strong", "weak"})),
       row({"deadline", "TIME", "Find the fewest nodes that finish in time: 90m, 2h or D-HH:MM:SS."},
           spec.deadline_seconds, duration()),
       row({"probe", "", "Time the busiest block of each on the device that is here, and keep that in the profile."},
           spec.probe, on_or_off()),
       row({"measured", "RECORD", "A record, or a folder of them, to draw in the report. Repeatable."}, spec.measured,
           file_name())}};
  const auto machine = options.end() - 2;
  std::rotate(options.begin(), machine, machine + 1);
  OptionGroup reports = report_options(spec.reports);
  reports.options.push_back(
      row({"figures", "FOLDER", "The charts as SVG and PNG, with their caption."}, spec.figures, file_name()));
  options.insert(options.begin() + 1, {size, reports});
  return options;
}

Prediction predict(const PredictionSpec& spec, const Context& context) {
  return on_ranks(context, std::nullopt, [&](const comm::World& world, Reporter& reporter) {
    world.agree([&] {
      if (spec.probe && world.size() > 1) throw InputError("--probe needs the device to itself: run it in one process");
    });
    // A caller that has run for longer did more than start MPI.
    constexpr double kLongestStartSeconds = 2;
    const double since_start = Stopwatch(context.started).seconds();
    const double mpi_seconds = world.has_mpi() && since_start < kLongestStartSeconds ? since_start : 0;
    Prediction prediction;
    world.on_members(world.is_root(),
                     [&](const comm::World& alone) { prediction = predict_alone(spec, mpi_seconds, alone, reporter); });
    return prediction;
  });
}

Options options_of(ValidationSpec& spec) {
  return {
      {"Records",
       {row({"record", "FILE", "A record, or a folder of them. Plain arguments are records too.", Option::kPositional},
            spec.records, file_name()),
        row({"max-error", "FRACTION", "Exit with 1 if the median error of stepping is over this. Default: 0.25."},
            spec.max_error, number(0, 1000))}},
      {"Without records, runs of its own",
       {row({"cases", "N", "Each is the median of three short runs. Default: 40."}, spec.cases,
            whole<Index>(1, 10'000)),
        row({"seed", "N", "Picks their sizes and layouts. Default: 1."}, spec.seed, seed_number()),
        row({"rule", "RULE", "Repeatable. Default: four well-known rules."}, spec.rules.names, any_text()),
        rule_dir_option(spec.rules.rule_dirs), parameter_option(spec.rules.parameters),
        row({"save", "FOLDER", "Keep their records here."}, spec.save, file_name()), backend_option(spec.backend),
        stall_option(spec.stall_seconds)}},
      machine_options(spec.machine, spec.assumptions),
      report_options(spec.reports),
      general_options()};
}

Validation validate(const ValidationSpec& spec, const Context& context) {
  return on_ranks(context, spec.stall_seconds, [&](const comm::World& world, Reporter& reporter) {
    model::Machine machine;
    measure::SweepRequest sweep{static_cast<std::size_t>(spec.cases), spec.seed};
    std::vector<std::filesystem::path> files;
    world.agree([&] {
      const Flags flags = to_flags(spec);
      machine = required_machine(spec.assumptions, flags, spec.backend);
      sweep.rules = rules_of(spec.rules, flags);
      for (const char* name : {"cases", "seed", "rule", "rule-dir", "param", "save"}) {
        if (is_flag(flags, name) && !spec.records.empty())
          throw InputError("--{} is for runs of its own, and records were given instead", name);
      }
      if (!world.is_root()) return;
      files = measure::record_files(spec.records);
      check_reports(spec.reports, flags, with_rule_files(files, sweep.rules));
      if (spec.save && files.empty()) measure::prepare_record_folder(*spec.save);
    });
    const auto records =
        spec.records.empty() ? measure::run_sweep(machine, sweep, world, reporter) : std::vector<halocell::Record>{};

    Validation result;
    world.on_root([&] {
      if (spec.save && files.empty()) files = measure::save_records(*spec.save, records);
      const model::Validation found(files.empty() ? cases_of(machine, records) : measure::read_cases(machine, files));
      write_reports(spec.reports, report::validation_report(machine, found), report::to_csv(found));
      result = {
          {report::to_text(found), report::to_json(found)}, std::ssize(found.cases), found.step.median, found.step.p90};
      if (found.step.median <= spec.max_error) return;
      result.failure = fmt::format("the median error is {:.1f}%, past the {:.3g}% that --max-error allows",
                                   100 * found.step.median, 100 * spec.max_error);
    });
    return result;
  });
}

}  // namespace halocell::api
