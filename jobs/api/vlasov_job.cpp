#include "jobs/api/vlasov_job.hpp"

#include <set>

#include "jobs/api/job_specs.hpp"
#include "jobs/campaign/job_cases.hpp"
#include "jobs/job_drafts.hpp"
#include "jobs/status.hpp"
#include "simulation/api/translation.hpp"
#include "workloads/vlasov/checkpoint_file.hpp"
#include "workloads/vlasov/doubts.hpp"
#include "workloads/vlasov/forecast.hpp"
#include "workloads/vlasov/outputs.hpp"

namespace halocell::api {
namespace {

namespace fs = std::filesystem;
namespace cluster = workloads::vlasov;

/// A forecast has no range, so the job's limit allows for it to be this many times too short.
double allowance_for(const model::Forecast& times) { return times.grade == model::Grade::kCalibrated ? 1.1 : 2; }

void check_cluster_files(const cluster::Setup& setup, const Flags& job_flags, const jobs::JobFolder& folder) {
  VlasovOutputs outputs = setup.spec.outputs;
  for (auto* path : {&outputs.particles, &outputs.fields, &outputs.stats, &outputs.plot, &outputs.record}) {
    if (*path) *path = jobs::output_stand_in(fs::absolute(**path), folder);
  }
  outputs.checkpoint.path = jobs::stand_in(outputs.checkpoint.path, folder);
  std::vector<fs::path> inputs = setup.inputs();
  std::ranges::copy(existing(job_flags, {"config", "machine", "site"}), std::back_inserter(inputs));
  cluster::check_outputs(outputs, setup.problem, inputs);
}

/// Those of an earlier submission are set aside.
std::vector<fs::path> results_in(const jobs::JobFolder& folder, const VlasovOutputs& outputs) {
  std::vector<fs::path> names{jobs::kRecordName};
  for (const auto& path : {outputs.particles, outputs.fields, outputs.stats, outputs.plot}) {
    if (std::error_code missing; path && fs::equivalent(fs::absolute(*path).parent_path(), folder.path(), missing))
      names.push_back(path->filename());
  }
  return names;
}

/// The run's flags, and those of them that decide its particles. Its input is a copy, and its outputs are absolute.
std::pair<jobs::Flags, jobs::Flags> cluster_flags(const cluster::Setup& setup, jobs::JobFolder& folder) {
  const std::set<std::string> set_by_job{"machine",    "backend", "threads", "devices",     "record",
                                         "checkpoint", "resume",  "config",  "kernel-shape"};
  jobs::Flags all;
  jobs::Flags problem;
  VlasovSpec defaults;
  const Options options = options_of(defaults);
  for (const OptionGroup& group : options) {
    for (jobs::Flag flag : script_flags(setup.flags, group)) {
      if (set_by_job.contains(flag.name)) continue;
      const Option& option = *find_option(options, flag.name);
      if (option.is(Option::kRead)) flag.value = folder.copy_of(*flag.value);
      if (&group == &options.front() && flag.name != "steps" && flag.name != "stop-lapse") problem.push_back(flag);
      if (option.is(Option::kRead)) flag.value = folder.path() / *flag.value;
      if (option.is(Option::kWritten)) flag.value = fs::absolute(*flag.value);
      all.push_back(flag);
    }
  }
  return {all, problem};
}

std::string cluster_remarks(const cluster::Setup& setup, const model::Forecast& times) {
  return fmt::format("A star cluster of {} for {}, on {}.\nForecast ({}): {} in all, of which {} is stepping.\n",
                     counted(setup.problem.particles, "particle"), counted(setup.steps, "step"),
                     counted(times.job.placement.nodes(), "node"), model::name_of(times.grade),
                     format_seconds(times.total_seconds), format_seconds(times.step_seconds));
}

jobs::Resources cluster_resources(const cluster::Setup& setup, const model::Forecast& times,
                                  const jobs::JobContext& context) {
  setup.problem.check_shares(times.job.placement.devices());
  if (!times.fits) {
    throw InputError("{} do not fit on {}: each device needs {}. Use more --nodes",
                     counted(setup.problem.particles, "particle"), counted(times.job.placement.nodes(), "node"),
                     format_bytes(real(times.bytes_per_device)));
  }
  jobs::Resources resources = jobs::resources_for(context.machine, times, context.site);
  const double share_done = jobs::share_saved(setup.spec.outputs.checkpoint.path, setup.steps);
  jobs::set_time(resources, allowance_for(times) * (times.total_seconds - share_done * times.step_seconds), times,
                 context.site);
  return resources;
}

}  // namespace

jobs::Submission draft_vlasov(const VlasovSpec& run, const JobSpec& job, const Flags& job_flags,
                              jobs::JobContext& context, Reporter& reporter) {
  if (job.probe) throw InputError("--probe is for automata: 'halocell tune vlasov' times a device");
  if (is_on(job_flags, "calibrate") || is_on(job_flags, "check"))
    throw InputError("--check and --calibrate each need a job of their own");
  if (run.start.array) throw InputError("a job cannot start from an array: save it, and give it as --input FILE");
  jobs::JobFolder& folder = context.folder;
  const model::Machine& machine = context.machine;
  refuse_what_the_job_sets(to_flags(run), RunPlace::kAlone, job);
  simulation::check_backend(machine, kind_of(run.layout.backend));
  const auto checkpoint = own_place(run.outputs.checkpoint.path, folder.path() / jobs::kCheckpointName);
  VlasovSpec stored = run;
  stored.outputs.checkpoint.path = checkpoint.value_or(folder.path() / jobs::kCheckpointName);
  stored.outputs.record = own_place(run.outputs.record.value_or(""), folder.path() / jobs::kRecordName);
  const cluster::Setup setup(stored);
  keep_config(setup.flags, folder);
  for (const std::string& doubt : cluster::doubts_of_model(setup)) reporter.warning(doubt);
  // A bad particle should not wait for the job's turn.
  if (setup.given_particles) cluster::checksum_of(*setup.given_particles, {0, setup.problem.particles});

  const model::Allocation allocation = allocation_of({job.nodes.value_or(1), job.ranks_per_node, job.gpus_per_node},
                                                     job.nodes.has_value(), run.layout, machine);
  const Placement placement = model::place(machine, allocation);
  const auto [config, times] = cluster::forecast(setup, machine, placement, reporter);
  jobs::Resources resources = cluster_resources(setup, times, context);
  if (!machine.is_gpu()) resources.gpus_per_node = allocation.gpus_per_node.value_or(0);
  check_cluster_files(setup, job_flags, folder);

  auto [flags, problem] = cluster_flags(setup, folder);
  std::ranges::copy(jobs::device_flags(machine, placement), std::back_inserter(flags));
  flags.push_back({"kernel-shape", cluster::format_config(config)});
  if (!run.outputs.checkpoint.every_seconds) {
    const double seconds = jobs::checkpoint_interval_seconds(times.checkpoint_seconds, context.site);
    flags.push_back({"checkpoint-every", fmt::format("{:.0f}", seconds)});
  }
  std::ranges::copy(context.machine_flags, std::back_inserter(flags));

  jobs::Submission submission{.manifest = {jobs::Kind::kRun, "vlasov " + jobs::describe(problem)},
                              .outdated = results_in(folder, run.outputs),
                              .cost = {times.gpu_hours, times.node_hours}};
  const jobs::Case work{jobs::kRecordName, checkpoint.value_or(jobs::kCheckpointName), setup.steps,
                        times.total_seconds};
  jobs::add_work(submission.manifest, work, "vlasov", folder.job_name());
  folder.check_free_for(submission.manifest);
  jobs::check_can_go_on(work, folder);
  jobs::add_checkpoint_rooms(checkpoint, real(cluster::checkpoint_bytes(setup.problem)), folder, submission);
  jobs::add_script({flags, work.checkpoint, stored.outputs.record, true, "vlasov"},
                   context.head(folder.job_name(), "", cluster_remarks(setup, times), resources), "", submission);
  submission.workload_programs = cluster::programs_of(config, workloads::device_of(machine, placement));
  submission.workload_forecast = workloads::forecast_report({times}, cluster::kStepping);
  return submission;
}

}  // namespace halocell::api
