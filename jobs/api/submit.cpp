// The kinds of submission.
#include <fmt/ranges.h>

#include "base/json_text.hpp"
#include "base/process.hpp"
#include "comm/libraries.hpp"
#include "jobs/api/job_context.hpp"
#include "jobs/api/job_specs.hpp"
#include "jobs/api/site.hpp"
#include "jobs/api/vlasov_job.hpp"
#include "jobs/job_drafts.hpp"
#include "jobs/slurm/quoting.hpp"
#include "kernels/kernels.hpp"
#include "measure/block_probe.hpp"
#include "report/report.hpp"
#include "report/tables.hpp"
#include "simulation/api/translation.hpp"

namespace halocell::api {
namespace {

using Json = nlohmann::ordered_json;
namespace fs = std::filesystem;

std::string as_json(const jobs::Submission& submission, const std::vector<std::string>& ids, const fs::path& folder) {
  Json scripts = Json::array();
  for (const jobs::Batch& batch : submission.batches)
    scripts.push_back({{"path", (folder / batch.script).string()}, {"job_name", batch.job_name}, {"text", batch.text}});
  Json json{
      {"job_ids", ids},
      {"gpu_hours", submission.cost.gpu_hours},
      {"node_hours", submission.cost.node_hours},
      {"job_dir", folder.string()},
      {"scripts", scripts},
      {"forecasts", submission.forecasts.empty() ? Json::array() : Json::parse(report::to_json(submission.forecasts))}};
  if (submission.workload_forecast) json["forecasts"] = Json::parse(submission.workload_forecast->json);
  return json_text(json);
}

/// One script is printed bare, so that it can be saved and run. Its forecast is in its opening comment.
std::string scripts_of(const jobs::Submission& submission) {
  if (submission.batches.size() == 1) return submission.batches.front().text;
  std::string text;
  for (const jobs::Batch& batch : submission.batches)
    text += fmt::format("==> {} <==\n{}\n", batch.script.string(), batch.text);
  return text;
}

std::string submission_summary(const jobs::Submission& submission, const std::vector<std::string>& ids,
                               const fs::path& folder) {
  constexpr std::size_t kMaxRows = 20;
  const std::vector<model::Forecast>& rows = submission.forecasts;
  const bool tabled = !rows.empty() && rows.size() <= kMaxRows && submission.manifest.kind != jobs::Kind::kSweep;
  const std::string table = tabled ? report::to_text(rows) : submission.workload_forecast.value_or(Report{}).text;
  return fmt::format("{}{}queued      {} {}\nfollow it   halocell status {}\n", table.empty() ? "" : table + "\n",
                     rows.empty() ? "" : "cost        " + report::describe(submission.cost) + "\n",
                     ids.size() == 1 ? "job" : "jobs", fmt::join(ids, ", "), jobs::shell_word(folder.string()));
}

/// `own` says how many nodes, and what else is particular to the kind of job.
Options job_options(OptionGroup own, JobSpec& job) {
  own.options.insert(own.options.end(),
                     {row({"gpus-per-node", "N", "Default: the profile's, or one if --nodes is not given."},
                          job.gpus_per_node, whole<Index>(1, kMaxPerNode)),
                      row({"ranks-per-node", "N", "Default: one for each GPU, or one."}, job.ranks_per_node,
                          whole<Index>(1, kMaxPerNode)),
                      row({"job-dir", "DIR", "For the scripts, logs, checkpoints and results. All nodes must see it."},
                          job.job_dir, file_name()),
                      row({"dry-run", "", "Print the scripts, with their forecasts. Write and queue nothing."},
                          job.dry_run, on_or_off())});
  Options options = site_options(job.site);
  options.insert(options.begin(), {own, machine_options(job.machine, job.assumptions)});
  options.push_back(general_options());
  return options;
}

void add_profile(const JobSpec& job, const Flags& flags, jobs::JobContext& context) {
  context.machine = required_machine(job.assumptions, flags, Backend::kAuto);
  copy_profile(job, flags, context);
}

void probe_here(const jobs::JobRun& run, const Flags& flags, jobs::JobContext& context, Reporter& reporter) {
  const double lowering_seconds = measure::seconds_to_lower(*run.setup.problem.rule);
  const fs::path storage = run.checkpoint && fs::exists(run.checkpoint->parent_path())
                               ? run.checkpoint->parent_path()
                               : context.folder.nearest_existing();
  measure::probe_jobs({{jobs::job_of(run, context.machine)}, run.setup, lowering_seconds, storage}, comm::World(),
                      context.machine);
  measure::keep_probes(context.machine, find_flag(flags, "machine")->text, true, reporter);
}

void refuse_flags_of_runs(const JobSpec& job, const Flags& flags, std::string_view purpose) {
  const jobs::Flags given = job.probe ? jobs::Flags{{"probe"}} : machine_flags(job, flags);
  if (!given.empty()) throw InputError("{}, and takes no --{} before the --", purpose, given.front().name);
}

/// Queues what `draft` makes, or for a dry run only reports it. `flags` are those of the spec that holds `job`.
Submission submit_draft(const JobSpec& job, const Flags& flags, Reporter* reporter,
                        const std::function<jobs::Submission(jobs::JobContext&)>& draft) {
  return translating_errors(1, [&] {
    jobs::JobContext context = context_of(job, flags);
    context.site = site_of(flags);
    if (!job.dry_run) context.why_one_rank = comm::why_no_mpi();
    const jobs::Submission drafted = draft(context);
    check_rooms(drafted, job.dry_run, or_silence(reporter));
    if (job.dry_run && !drafted.forecasts.empty())
      or_silence(reporter).note("it would cost " + report::describe(drafted.cost));
    if (!drafted.forecasts.empty())
      kernels::check_compiles(model::plan_for(context.machine, drafted.forecasts.front().job));
    if (job.gpus_per_node && !drafted.forecasts.empty() && !context.machine.is_gpu()) {
      or_silence(reporter).warning(
          "the profile is of CPUs, so the job's GPUs will be idle; --ranks-per-node asks for none");
    }
    const std::vector<std::string> ids =
        job.dry_run ? std::vector<std::string>{} : jobs::enqueue(drafted, context, or_silence(reporter));
    const fs::path& folder = context.folder.path();
    return Submission{
        {job.dry_run ? scripts_of(drafted) : submission_summary(drafted, ids, folder), as_json(drafted, ids, folder)},
        ids};
  });
}

}  // namespace

Options options_of(JobSpec& spec) {
  return job_options(
      {"The job",
       {bare_switch("calibrate", "Measure the nodes instead. Then the flags of 'halocell calibrate' follow."),
        bare_switch("check", "Test the site instead. Then the flags of 'halocell check' may follow."),
        row({"nodes", "N", "Default: 1."}, spec.nodes, whole<Index>(1, kMaxDevices)),
        row({"probe", "", "Time the run's busiest block first: here if such a device is, or else in a short job."},
            spec.probe, on_or_off())}},
      spec);
}

Options options_of(ScalingSpec& spec) {
  return job_options(
      {"The study",
       {row({"nodes", "LIST", "Like 1,2,6, or 1..64 for doublings. Counts that have a record are not run again."},
            spec.nodes, counts(kMaxDevices)),
        row({"scaling", "strong|weak",
             "Weak grows the grid with the nodes, from --size on the fewest. Default: strong."},
            spec.scaling, one_of<Scaling>({"strong", "weak"})),
        row({"max-error", "FRACTION", "The report's job fails if the median error is over this. Default: 0.25."},
            spec.max_error, number(0, 1000))}},
      spec.job);
}

Options options_of(SweepSpec& spec) {
  return job_options(
      {"The sweep",
       {row({"vary", "NAME=LIST",
             "A flag of 'halocell run' and its values: seed=1..20, soup=0.1..0.9:0.2 or a list. Repeatable."},
            spec.vary, any_text()),
        row({"local", "", "Run the cases here, side by side. Default: only where there is no sbatch."}, spec.local,
            on_or_off()),
        row({"at-once", "N", "The most cases that run at a time. Default here: one for each GPU, or each core."},
            spec.at_once, whole<Index>(1, kMaxPerNode)),
        row({"tasks", "N", "Array tasks to share the cases among. Default: one for each ten minutes of work."},
            spec.tasks, whole<Index>(1, jobs::kMaxCases)),
        row({"nodes", "N", "For each case. Default: 1."}, spec.job.nodes, whole<Index>(1, kMaxDevices))}},
      spec.job);
}

Submission submit(const JobSpec& job, const RunSpec& run, Reporter* reporter) {
  const Flags flags = to_flags(job);
  return submit_draft(job, flags, reporter, [&](jobs::JobContext& context) {
    context.machine = required_machine(job.assumptions, flags, Backend::kAuto);
    const jobs::JobRun job_run = job_run_of(run, RunPlace::kAlone, job, flags, context);
    const bool probes_here = job.probe && !job.dry_run && !measure::obstacle_to_probing(context.machine);
    if (probes_here) probe_here(job_run, flags, context, or_silence(reporter));
    copy_profile(job, flags, context);
    jobs::Submission submission = jobs::draft_run(job_run, context);
    if (job.probe && !probes_here) jobs::add_probe(job_run, context, submission);
    return submission;
  });
}

Submission submit_vlasov(const JobSpec& job, const VlasovSpec& run, Reporter* reporter) {
  const Flags flags = to_flags(job);
  return submit_draft(job, flags, reporter, [&](jobs::JobContext& context) {
    add_profile(job, flags, context);
    return draft_vlasov(run, job, flags, context, or_silence(reporter));
  });
}

Submission submit_calibration(const JobSpec& job, const CalibrationSpec& calibration, Reporter* reporter) {
  const Flags flags = to_flags(job);
  return submit_draft(job, flags, reporter, [&](jobs::JobContext& context) {
    refuse_flags_of_runs(job, flags, "--calibrate makes a profile");
    const CalibrationFlags stored = calibration_flags_of(calibration, job, context.folder);
    return jobs::draft_calibration({job.nodes.value_or(1), job.ranks_per_node, job.gpus_per_node}, stored.flags,
                                   stored.output, context);
  });
}

Submission submit_check(const JobSpec& job, const CheckSpec& check, Reporter* reporter) {
  const Flags flags = to_flags(job);
  return submit_draft(job, flags, reporter, [&](jobs::JobContext& context) {
    refuse_flags_of_runs(job, flags, "--check tests the site");
    return jobs::draft_check({job.nodes.value_or(1), job.ranks_per_node, job.gpus_per_node},
                             check_flags_of(check, job, context.folder), context);
  });
}

Submission submit_scaling(const ScalingSpec& study, const RunSpec& run, Reporter* reporter) {
  const Flags flags = to_flags(study);
  return submit_draft(study.job, flags, reporter, [&](jobs::JobContext& context) {
    if (study.nodes.empty()) throw InputError("--nodes LIST is missing: on how many nodes should it run?");
    JobSpec job = study.job;
    job.nodes = 1;
    add_profile(job, flags, context);
    return jobs::draft_scaling(job_run_of(run, RunPlace::kInCampaign, job, flags, context), study.nodes,
                               static_cast<model::Scaling>(study.scaling), study.max_error, context);
  });
}

Submission submit_sweep(const SweepSpec& sweep, const RunSpec& run, Reporter* reporter) {
  const Flags flags = to_flags(sweep);
  return submit_draft(sweep.job, flags, reporter, [&](jobs::JobContext& context) {
    if (sweep.local) throw InputError("a sweep with --local is not for the queue");
    if (!sweep.job.dry_run && !find_program("sbatch")) {
      throw InputError("there is no sbatch on the PATH, and the sweep is for a cluster: add --local to run it here");
    }
    if (sweep.job.machine.empty()) {
      throw InputError(
          "--machine FILE is missing: a sweep under Slurm is sized by a profile from 'halocell calibrate'. With "
          "--local it runs here, and needs none");
    }
    add_profile(sweep.job, flags, context);
    const jobs::SweepDesign design = design_of(flags, run, [&](const RunSpec& each) {
      return job_run_of(each, RunPlace::kInCampaign, sweep.job, flags, context);
    });
    return jobs::draft_sweep(design, sweep.tasks, sweep.at_once, context);
  });
}

}  // namespace halocell::api
