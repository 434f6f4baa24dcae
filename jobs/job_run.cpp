#include "jobs/job_run.hpp"

#include <fmt/ranges.h>

#include <set>

#include "base/text.hpp"
#include "jobs/status.hpp"
#include "simulation/forecasting.hpp"
#include "simulation/outputs/outputs.hpp"

namespace halocell::jobs {
namespace {

namespace fs = std::filesystem;

bool is_within(const fs::path& path, const JobFolder& folder) {
  std::error_code ignored;
  return path.is_relative() || fs::weakly_canonical(path.parent_path(), ignored) == folder.path();
}

/// What the forecast took for granted is spelled out, so that the run does the same or says why it cannot.
Flags flags_to_add(const JobRun& run, const model::Forecast& forecast, const JobContext& context) {
  const model::Machine& machine = context.machine;
  Flags flags = device_flags(machine, forecast.job.placement);
  if ((machine.is_gpu() || !machine.tuned_configs.empty()) && !run.layout.config) {
    // A later attempt may cut the grid in another way, and must still find its kernel in the cache.
    flags.push_back({"kernel-shape", format_config(model::plan_for(machine, forecast.job).config())});
  }
  if (!run.outputs.checkpoint.every_seconds)
    flags.push_back({"checkpoint-every", fmt::format("{:.0f}", forecast.job.overheads.checkpoint_every_seconds)});
  flags.insert(flags.end(), context.machine_flags.begin(), context.machine_flags.end());
  return flags;
}

std::string remarks_on(const model::Forecast& forecast, const Resources& resources, const JobContext& context) {
  const Problem& problem = forecast.job.problem;
  std::string text = fmt::format(
      "{} on {} for {}, on {} of {}.\n"
      "Forecast: {} in all, of which {} is stepping (90% range: {} to {}).\n"
      "It is bound by {}, and takes {} on each device. A checkpoint of {} takes {}.\n",
      problem.rule->title(), format_extents(problem.replica_size(), problem.dimensions()),
      counted(problem.steps, "step"), counted(resources.nodes, "node"),
      context.machine.is_gpu() ? counted(resources.gpus_per_node, "GPU") : counted(resources.ranks_per_node, "rank"),
      format_seconds(forecast.total_seconds), format_seconds(forecast.step_seconds),
      format_seconds(forecast.low_seconds), format_seconds(forecast.high_seconds), forecast.bottleneck,
      format_bytes(static_cast<double>(forecast.bytes_per_device)),
      format_bytes(static_cast<double>(problem.packed_bytes())), format_seconds(forecast.checkpoint_seconds));
  if (problem.plane)
    text += "The pattern is unbounded, and these are the figures of the largest grid that it can need.\n";
  if (!forecast.unmeasured.empty()) text += fmt::format("Never measured: {}.\n", fmt::join(forecast.unmeasured, "; "));
  if (resources.attempts > 1) {
    text +=
        fmt::format("It may take up to {} jobs, each going on from the last one's checkpoint.\n", resources.attempts);
  }
  return text;
}

}  // namespace

Flags device_flags(const model::Machine& machine, const Placement& placement) {
  Flags flags{{"backend", std::string(name_of(machine.device.kind))}};
  if (!machine.is_gpu()) flags.push_back({"threads", std::to_string(placement.processors)});
  if (placement.devices_per_rank > placement.slices) flags.push_back({"devices", "all"});
  return flags;
}

model::Job job_of(const JobRun& run, const model::Machine& machine) {
  return {run.setup.problem, run.layout, model::place(machine, run.allocation),
          simulation::overheads_of(run.setup, run.outputs)};
}

fs::path stand_in(const fs::path& path, const JobFolder& folder) {
  if (!is_within(path, folder) || (path.is_absolute() && folder.has("."))) return path;
  return folder.nearest_existing() / (".halocell-" + path.filename().string());
}

fs::path output_stand_in(const fs::path& path, const JobFolder& folder) {
  const std::set<fs::path> own{kManifestName, kRecordName, kAttemptsName, kCheckpointName, "attempt.json", "job.sbatch",
                               kFlagsName,    "inputs",    "kernels",     "earlier",       kLogName};
  if (is_within(path, folder) && own.contains(path.filename()))
    throw InputError("the job needs the name {} for itself: give the output another", path.filename().string());
  return stand_in(path, folder);
}

void check_files(const JobRun& run, const JobFolder& folder) {
  api::Outputs outputs = run.outputs;
  outputs.record = run.record;
  for (fs::path* path : simulation::written_files(outputs)) *path = output_stand_in(*path, folder);
  outputs.checkpoint.path = stand_in(outputs.checkpoint.path, folder);
  simulation::check_outputs(outputs, run.setup, comm::World());
}

SizedRun size_run(const JobRun& run, const JobContext& context) {
  const model::Machine& machine = context.machine;
  model::Job job = job_of(run, machine);
  job.overheads.compiles = false;  // Submitting does that.
  model::Forecast forecast = model::forecast(machine, job);
  if (!run.outputs.checkpoint.every_seconds) {
    job.overheads.checkpoint_every_seconds =
        checkpoint_interval_seconds(job.problem.plane ? 0 : forecast.checkpoint_seconds, context.site);
    job.layout = forecast.job.layout;
    forecast = model::forecast(machine, job);
  }
  Resources resources = resources_for(machine, forecast, context.site);
  // A profile of CPUs runs a rank in each GPU's place, but the partition may still insist on the request.
  if (!machine.is_gpu()) resources.gpus_per_node = run.allocation.gpus_per_node.value_or(0);
  check_files(run, context.folder);
  return {forecast, resources, flags_to_add(run, forecast, context)};
}

Flags flags_of(const JobRun& run, const SizedRun& sized) {
  Flags flags = run.flags;
  flags.insert(flags.end(), sized.added_flags.begin(), sized.added_flags.end());
  return flags;
}

Room checkpoint_room(const JobFolder& folder, double checkpoint_bytes, double saved_bytes) {
  return {folder.nearest_existing(), 3 * checkpoint_bytes - saved_bytes + static_cast<double>(folder.bytes_to_copy()),
          checkpoint_bytes > 0 ? "three checkpoints and the inputs" : "copies of the inputs"};
}

void add_script(const RunScript& run, const ScriptHead& head, const fs::path& within, Submission& submission) {
  // A longer chain adds to itself as it goes. Sites limit how many jobs a user may queue.
  constexpr Index kLongestChain = 32;
  const bool chained = head.site.resume_by == ResumeBy::kChain;
  submission.batches.push_back({head.name, within / "job.sbatch", run_script(head, run),
                                chained ? std::min(head.resources.attempts + 1, kLongestChain) : 1});
  submission.run_folders.push_back(within);
}

void add_run(const JobRun& run, const SizedRun& sized, const std::string& job_name, const fs::path& within,
             const JobContext& context, Submission& submission) {
  const fs::path checkpoint = run.checkpoint.value_or(kCheckpointName);
  const double share_left = 1 - share_saved(context.folder.path() / within / checkpoint, run.setup.problem.steps);
  const model::Forecast& forecast = sized.forecast;
  Resources resources = sized.resources;
  set_time(resources, forecast.high_total_seconds - (1 - share_left) * forecast.high_seconds, forecast, context.site);

  add_script({flags_of(run, sized), checkpoint, run.record, within.empty()},
             context.head(job_name, within, remarks_on(forecast, resources, context), resources), within, submission);
  submission.forecasts.push_back(forecast);
  submission.cost.add(forecast);
}

}  // namespace halocell::jobs
