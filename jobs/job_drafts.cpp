#include "jobs/job_drafts.hpp"

#include <set>

#include "base/atomic_file.hpp"
#include "base/file_kind.hpp"
#include "base/text.hpp"
#include "comm/libraries.hpp"
#include "io/checkpoint/checkpoint_file.hpp"
#include "io/checkpoint/checkpoint_paths.hpp"
#include "jobs/campaign/job_cases.hpp"
#include "jobs/campaign/likeness.hpp"
#include "simulation/checkpoint/checkpointer.hpp"
#include "simulation/checkpoint/snapshot.hpp"

namespace halocell::jobs {
namespace {

namespace fs = std::filesystem;

double bytes_saved_at(const fs::path& checkpoint) {
  double bytes = 0;
  for (const fs::path& path : {checkpoint, io::previous_checkpoint(checkpoint)}) {
    std::error_code missing;
    const std::uintmax_t size = fs::file_size(path, missing);
    bytes += missing ? 0 : static_cast<double>(size);
  }
  return bytes;
}

void check_resumable(const fs::path& checkpoint, const simulation::Setup& setup) {
  io::CheckpointHeader header;
  try {
    header = io::CheckpointReader(checkpoint).header();
  } catch (const InputError&) {
    return;  // There is none, or the run will try the one before.
  }
  const simulation::Setup resumed = simulation::with_resumed_seeds(setup, checkpoint, comm::World());
  simulation::fit_to_resume(header, resumed, simulation::identity_of(resumed, comm::World()), checkpoint.string());
}

/// Without GPUs, two ranks on each node have a link within it.
Resources resources_to_measure(const model::Allocation& allocation, double usual_seconds, const Site& site) {
  check_nodes(allocation.nodes, site);
  return {.nodes = allocation.nodes,
          .ranks_per_node =
              allocation.ranks_per_node.value_or(allocation.gpus_per_node.value_or(comm::why_no_mpi() ? 1 : 2)),
          .gpus_per_node = allocation.gpus_per_node.value_or(0),
          .mebibytes_per_node = site.mebibytes.value_or(0),
          .limit_seconds = short_limit_seconds(site.seconds.value_or(usual_seconds), site)};
}

/// The run on each count of nodes, on a grid that grows with them if the scaling is weak.
std::vector<JobRun> scaled_runs(const JobRun& run, const std::vector<Index>& nodes, model::Scaling scaling,
                                const model::Machine& machine) {
  const bool weak = scaling == model::Scaling::kWeak;
  if (weak && run.setup.input) throw InputError("weak scaling grows the grid, and so needs a --soup, not an --input");
  if (weak && run.setup.has_boxed_soup())
    throw InputError("weak scaling grows the grid, and a --soup-box has one size");
  if (weak && (!run.setup.layers.empty() || run.setup.from_input))
    throw InputError("weak scaling grows the grid, and a layer or a replica's input has one size");
  std::vector<model::Allocation> allocations;
  for (const Index count : nodes) allocations.emplace_back(run.allocation).nodes = count;
  const auto rows = model::forecast_scaling(machine, {run.setup.problem, run.layout}, allocations, scaling);
  std::vector<JobRun> runs(nodes.size(), run);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const Problem& problem = runs[i].setup.problem = rows[i].job.problem;
    runs[i].allocation = allocations[i];
    // It measures the machine, and is held against forecasts of even blocks that compute every cell.
    for (const char* name : {"skip", "balance"}) {
      if (without(run.flags, name).size() == run.flags.size()) runs[i].flags.push_back({name, "off"});
    }
    if (!weak) continue;
    runs[i].flags = without(runs[i].flags, "size");
    runs[i].flags.insert(runs[i].flags.begin(), {"size", format_extents(problem.replica_size(), problem.dimensions())});
  }
  return runs;
}

}  // namespace

void check_can_go_on(const Case& run, const JobFolder& folder) {
  if (!folder.earlier()) return;
  for (const Case& earlier : folder.earlier()->cases) {
    if (folder.has(run.result) && earlier.steps >= run.steps) {
      throw InputError("the run in {} has finished its {}: raise --steps to extend it, or give another --job-dir",
                       folder.path().string(), counted(earlier.steps, "step"));
    }
    if (earlier.checkpoint != run.checkpoint && folder.has(earlier.checkpoint) && !folder.has(run.checkpoint)) {
      throw InputError("the run would start again: its checkpoint is {}, not {}",
                       (folder.path() / earlier.checkpoint).string(), (folder.path() / run.checkpoint).string());
    }
  }
}

void add_checkpoint_rooms(const std::optional<fs::path>& own_place, double bytes, const JobFolder& folder,
                          Submission& submission) {
  const double saved = bytes_saved_at(folder.path() / own_place.value_or(kCheckpointName));
  const bool elsewhere = own_place && fs::exists(own_place->parent_path());
  if (elsewhere) submission.rooms.push_back({own_place->parent_path(), 3 * bytes - saved, "three checkpoints"});
  submission.rooms.push_back(checkpoint_room(folder, elsewhere ? 0 : bytes, elsewhere ? 0 : saved));
  if (elsewhere) submission.own_checkpoint = own_place;
}

Submission draft_run(const JobRun& run, const JobContext& context) {
  const JobFolder& folder = context.folder;
  const SizedRun sized = size_run(run, context);
  Submission submission{.manifest = {Kind::kRun, describe(without(run.problem, "steps"))}, .outdated = {kRecordName}};
  Case work = case_in("", sized.forecast);
  work.checkpoint = run.checkpoint.value_or(work.checkpoint);
  add_work(submission.manifest, work, "run", folder.job_name());
  folder.check_free_for(submission.manifest);
  check_can_go_on(work, folder);
  check_resumable(folder.path() / work.checkpoint, run.setup);
  for (const fs::path& output : run.outputs.files) {
    std::error_code missing;
    const bool is_input = run.setup.input && fs::equivalent(output, *run.setup.input, missing);
    if (!is_input && fs::equivalent(output.parent_path(), folder.path(), missing))
      submission.outdated.push_back(output.filename());
  }

  add_checkpoint_rooms(run.checkpoint, checkpoint_bytes(sized.forecast), folder, submission);
  add_run(run, sized, folder.job_name(), "", context, submission);
  return submission;
}

void add_probe(const JobRun& run, const JobContext& context, Submission& submission) {
  constexpr double kProbeSeconds = 10 * 60;
  const model::Forecast& forecast = submission.forecasts.front();
  const Placement& placement = forecast.job.placement;
  const bool gpu = context.machine.is_gpu();
  Resources resources = resources_for(context.machine, forecast, context.site);
  // One process stands for a GPU, or for all the ranks of a node of CPUs.
  resources.cpus_per_rank = gpu ? context.site.cpus_per_gpu : resources.cpus_per_rank * resources.ranks_per_node;
  resources.nodes = resources.ranks_per_node = 1;
  resources.gpus_per_node = std::min<Index>(resources.gpus_per_node, 1);
  resources.limit_seconds = short_limit_seconds(kProbeSeconds, context.site);

  Flags flags = run.flags;
  flags.insert(flags.end(), context.machine_flags.begin(), context.machine_flags.end());
  flags.insert(flags.end(), {{"nodes", std::to_string(placement.nodes())},
                             {"ranks-per-node", std::to_string(placement.ranks_per_node)}});
  if (gpu) flags.push_back({"gpus-per-node", std::to_string(placement.devices_per_node() / placement.slices)});
  // The run has the same name, and so waits for it.
  const std::string name = submission.batches.front().job_name;
  const std::string remarks = "Times the run's busiest block, and leaves its forecast in probe.json.";
  submission.batches.insert(submission.batches.begin(),
                            {name, "probe.sbatch", probe_script(context.head(name, "", remarks, resources), flags)});
}

Submission draft_calibration(const model::Allocation& allocation, const Flags& flags, const fs::path& output,
                             const JobContext& context) {
  constexpr double kCalibrationSeconds = 20 * 60;
  const JobFolder& folder = context.folder;
  const Site& site = context.site;
  if (fs::exists(output)) throw InputError("{} is there already: move it, or give another --job-dir", output.string());
  const bool within = fs::weakly_canonical(output.parent_path()) == folder.path();
  if (!within) check_writable(output);
  check_extension(output, ".json");
  Submission submission{.manifest = {Kind::kCalibration, "of this cluster"}};
  add_work(submission.manifest, {within ? output.filename() : output}, "calibration", folder.job_name());
  folder.check_free_for(submission.manifest);

  const Resources resources = resources_to_measure(allocation, kCalibrationSeconds, site);
  const std::string remarks =
      fmt::format("Measures {} and their links, for {}.", counted(allocation.nodes, "whole node"), output.string());
  submission.batches.push_back({folder.job_name(), "job.sbatch",
                                calibration_script(context.head(folder.job_name(), "", remarks, resources), flags)});
  return submission;
}

Submission draft_check(const model::Allocation& allocation, const Flags& flags, const JobContext& context) {
  constexpr double kCheckSeconds = 10 * 60;
  const std::string name = context.folder.job_name();
  Submission submission{.manifest = {Kind::kCheck, "of this cluster"}, .outdated = {kPassedName, kFindingsName}};
  add_work(submission.manifest, {kPassedName}, "check", name);
  context.folder.check_free_for(submission.manifest);
  Resources resources = resources_to_measure(allocation, kCheckSeconds, context.site);
  if (resources.gpus_per_node > 0)
    resources.cpus_per_rank = context.site.cpus_per_gpu * ceil_div(resources.gpus_per_node, resources.ranks_per_node);
  Flags all = flags;
  if (resources.gpus_per_node > resources.ranks_per_node && std::ranges::count(flags, "devices", &Flag::name) == 0)
    all.push_back({"devices", "all"});
  const std::string remarks =
      fmt::format("Tests {}, and says in its log what to set.", counted(allocation.nodes, "node"));
  submission.batches.push_back({name, "job.sbatch", check_script(context.head(name, "", remarks, resources), all)});
  return submission;
}

Submission draft_scaling(const JobRun& run, const std::vector<Index>& nodes, model::Scaling scaling,
                         std::optional<double> max_error, const JobContext& context) {
  if (run.setup.problem.steps == 0) throw InputError("a scaling study times its steps, and --steps is 0");
  const std::set<Index> counts(nodes.begin(), nodes.end());
  const std::string kind =
      scaling == model::Scaling::kWeak ? "weak from " + counted(*counts.begin(), "node") : "strong";
  Submission submission{.manifest = {Kind::kScaling, fmt::format("{}: {}", kind, describe(run.problem))}};
  const Likeness likeness(context.folder, {});
  double bytes = 0;
  for (const JobRun& scaled : scaled_runs(run, {counts.begin(), counts.end()}, scaling, context.machine)) {
    SizedRun sized = size_run(scaled, context);
    // The report holds the runs against the model, which prices even cuts.
    if (std::ranges::count(scaled.flags, "balance", &Flag::name) == 0) sized.added_flags.push_back({"balance", "off"});
    const fs::path within = fmt::format("nodes-{:04}", scaled.allocation.nodes);
    const std::string name = fmt::format("{}-{}", context.folder.job_name(), scaled.allocation.nodes);
    add_work(submission.manifest, case_in(within, sized.forecast), counted(scaled.allocation.nodes, "node"), name);
    likeness.check(scaled.flags, {});
    if (context.folder.has(within / kRecordName)) continue;
    submission.files[within / kFlagsName] = lines_of(flags_of(scaled, sized));
    add_run(scaled, sized, name, within, context, submission);
    bytes += checkpoint_bytes(sized.forecast);
  }
  submission.rooms.push_back(checkpoint_room(context.folder, bytes));

  Flags flags = context.machine_flags;
  flags.insert(flags.end(), {{"report", "report.html"}, {"csv", "report.csv"}});
  if (max_error) flags.push_back({"max-error", fmt::format("{}", *max_error)});
  const std::vector<std::string> runs = submission.manifest.job_names();
  add_report(submission, {"report.html", "report.csv"}, context, [&](const std::string& name) {
    const std::string remarks = "Holds the model against the study's records, and writes report.html and report.csv.";
    return report_script(context.head(name, "", remarks, {}), runs, flags);
  });
  return submission;
}

}  // namespace halocell::jobs
