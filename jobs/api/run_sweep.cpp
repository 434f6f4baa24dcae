// A sweep without Slurm.
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/atomic_file.hpp"
#include "base/json_text.hpp"
#include "base/process.hpp"
#include "jobs/api/job_context.hpp"
#include "jobs/api/job_specs.hpp"
#include "jobs/api/site.hpp"
#include "jobs/campaign/gather.hpp"
#include "jobs/local/runner.hpp"
#include "simulation/api/translation.hpp"
#include "simulation/checkpoint/stop_signals.hpp"

namespace halocell::api {
namespace {

/// Drafting very many cases takes long enough for a signal to come.
struct StoppedDraft : std::exception {};

std::optional<jobs::LocalSweep> draft_here(const SweepSpec& sweep, const RunSpec& run, const Flags& flags,
                                           jobs::JobContext& context, Reporter& reporter) {
  machine_of(sweep.job.assumptions, flags, false);  // Its errors should not wait for the cases.
  copy_profile(sweep.job, flags, context);
  const jobs::SweepDesign design = design_of(flags, run, [&](const RunSpec& each) {
    if (simulation::stop_signal() != 0) throw StoppedDraft{};
    return stored_run_of(each, RunPlace::kInCampaign, sweep.job, flags, context.folder);
  });
  try {
    return jobs::draft_local_sweep(design, sweep.job.gpus_per_node, sweep.at_once, context, reporter);
  } catch (const StoppedDraft&) {
    return std::nullopt;
  }
}

std::string intention_of(const jobs::LocalSweep& sweep) {
  if (sweep.open.empty()) return "no case is left to run";
  const std::string first = sweep.slots.front().name;
  const std::string last = sweep.slots.back().name;
  return fmt::format("{} to run here, {} at a time, on {}", counted(std::ssize(sweep.open), "case"), sweep.slots.size(),
                     first != last ? first + " to " + last : first + (sweep.slots.size() > 1 ? " each" : ""));
}

std::optional<std::string> failure_of(const SweepResult& result) {
  constexpr std::size_t kMaxNamed = 10;
  std::vector<std::string> lines;
  if (result.stopped) lines.emplace_back("the sweep has stopped, and the same command goes on from there");
  if (!result.failed.empty()) lines.push_back(counted(std::ssize(result.failed), "case") + " failed:");
  for (const FailedCase& each : std::span(result.failed).first(std::min(result.failed.size(), kMaxNamed)))
    lines.push_back(fmt::format("  {}: {} ({})", each.label, each.cause, each.log.string()));
  if (result.failed.size() > kMaxNamed) lines.push_back(fmt::format("  and {} more", result.failed.size() - kMaxNamed));
  return lines.empty() ? std::nullopt : std::optional(fmt::to_string(fmt::join(lines, "\n")));
}

void conclude(SweepResult& result, const std::filesystem::path& folder, std::size_t at_once) {
  nlohmann::ordered_json json{{"job_ids", nlohmann::json::array()},
                              {"job_dir", folder.string()},
                              {"csv", (folder / jobs::kResultsName).string()},
                              {"cases", result.cases},
                              {"finished_cases", result.finished_cases},
                              {"at_once", at_once},
                              {"stopped", result.stopped},
                              {"failed", nlohmann::json::array()}};
  for (const FailedCase& each : result.failed)
    json["failed"].push_back({{"case", each.label}, {"cause", each.cause}, {"log", each.log.string()}});
  result.json = json_text(json);
  result.failure = failure_of(result);
}

void count_cases(const jobs::LocalSweep& sweep, SweepResult& result) {
  result.cases = std::ranges::count_if(sweep.submission.manifest.cases,
                                       [](const jobs::Case& each) { return !each.checkpoint.empty(); });
  result.finished_cases = result.cases - std::ssize(sweep.open);
  result.text = intention_of(sweep) + "\n";
  for (const jobs::OpenCase& each : sweep.open) result.text += each.label + "\n";
}

void carry_out(const jobs::LocalSweep& sweep, jobs::JobContext& context, Reporter& reporter, SweepResult& result) {
  context.folder.create();
  jobs::write_files(sweep.submission, context.folder);
  reporter.note(intention_of(sweep));
  const jobs::LocalOutcome outcome = jobs::run_cases(sweep, context, reporter);
  const jobs::Gathered gathered = jobs::gather(context.folder.path());
  const std::filesystem::path csv = context.folder.path() / jobs::kResultsName;
  write_file(csv, gathered.csv);
  result = {{fmt::format("{} has {} of {} cases\n", csv.string(), gathered.finished, gathered.cases)},
            static_cast<Index>(gathered.cases),
            static_cast<Index>(gathered.finished),
            outcome.failed,
            outcome.stopped};
}

}  // namespace

bool runs_here(const SweepSpec& sweep) {
  if (sweep.local) return true;
  // A cluster's scripts can be drafted anywhere, and its login node may lack sbatch only until a module is loaded.
  if (find_program("sbatch") || (sweep.job.dry_run && !sweep.job.machine.empty())) return false;
  Site unused;
  return !environment("HALOCELL_SITE") && sweep.job.nodes.value_or(1) == 1 &&
         script_flags(to_flags(sweep), site_options(unused).back()).empty();
}

SweepResult run_sweep(const SweepSpec& sweep, const RunSpec& run, Reporter* reporter) {
  return translating_errors(1, [&] {
    const Flags flags = to_flags(sweep);
    jobs::JobContext context = context_of(sweep.job, flags);
    const std::optional<jobs::LocalSweep> drafted = draft_here(sweep, run, flags, context, or_silence(reporter));
    SweepResult result;
    result.stopped = !drafted;
    if (drafted) {
      check_rooms(drafted->submission, sweep.job.dry_run, or_silence(reporter));
      sweep.job.dry_run ? count_cases(*drafted, result) : carry_out(*drafted, context, or_silence(reporter), result);
    }
    simulation::forget_stop_signal();
    conclude(result, context.folder.path(), drafted ? drafted->slots.size() : 0);
    return result;
  });
}

}  // namespace halocell::api
