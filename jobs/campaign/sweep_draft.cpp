// Shares a sweep's cases among the tasks of a job array.
#include <cmath>
#include <numeric>
#include <set>

#include "base/text.hpp"
#include "jobs/campaign/job_cases.hpp"
#include "jobs/job_drafts.hpp"
#include "report/tables.hpp"

namespace halocell::jobs {
namespace {

Index count_tasks(std::optional<Index> asked, double total_seconds, const Site& site) {
  // A shorter task would spend more of its life in the queue and the scheduler than at work.
  constexpr double kWorthwhileSeconds = 600;
  constexpr Index kUsualMostTasks = 1000;
  const Index most = std::max<Index>(site.limits.array_tasks.value_or(kUsualMostTasks), 1);
  const double wanted = asked ? static_cast<double>(*asked) : std::ceil(total_seconds / kWorthwhileSeconds);
  return static_cast<Index>(std::min(wanted, static_cast<double>(most)));
}

void add_array(const std::vector<OpenCase>& open, const std::vector<SizedRun>& kinds, std::optional<Index> asked_tasks,
               std::optional<Index> at_once, const JobContext& context, Submission& submission) {
  constexpr double kStepSeconds = 3;  // For srun to start and end each case.
  const std::string name = context.folder.job_name();
  std::vector<double> seconds;
  Resources resources;
  std::set<std::size_t> needed;
  const model::Forecast* largest = &kinds[open.front().kind].forecast;
  for (const OpenCase& each : open) {
    const SizedRun& sized = kinds[each.kind];
    seconds.push_back(sized.forecast.high_total_seconds + kStepSeconds);
    submission.cost.add(sized.forecast, kStepSeconds);
    if (needed.insert(each.kind).second) submission.forecasts.push_back(sized.forecast);
    resources = enough_for_both(resources, sized.resources);
    if (checkpoint_bytes(sized.forecast) > checkpoint_bytes(*largest)) largest = &sized.forecast;
  }
  const double total = std::reduce(seconds.begin(), seconds.end());
  const auto tasks = pack(seconds, count_tasks(asked_tasks, total, context.site));
  double longest = 0;
  double saved_at_once = 0;
  std::string& list = submission.files["tasks.txt"];
  for (std::size_t task = 0; task < tasks.size(); ++task) {
    Worker worker{.label = fmt::format("task {}", task), .name = name, .task = task};
    double load = 0;
    double bytes = 0;
    for (const std::size_t place : tasks[task]) {
      worker.cases.push_back(open[place].place);
      list += open[place].within.string() + (place == tasks[task].back() ? "\n" : " ");
      load += seconds[place];
      bytes = std::max(bytes, checkpoint_bytes(kinds[open[place].kind].forecast));
    }
    submission.manifest.workers.push_back(worker);
    longest = std::max(longest, load);
    saved_at_once += bytes;
  }
  submission.rooms.push_back(checkpoint_room(context.folder, saved_at_once));
  set_time(resources, longest, *largest, context.site);
  const std::string remarks = fmt::format(
      "A sweep: {}.\n{} of its {} to run, in {}. Forecast: at most {} in all, and {} for the longest task.\nIt costs "
      "{}.",
      submission.manifest.problem, open.size(), counted(std::ssize(submission.manifest.cases), "case"),
      counted(std::ssize(tasks), "task"), format_seconds(total), format_seconds(longest),
      report::describe(submission.cost));
  submission.folders.emplace_back("logs");
  submission.batches.push_back(
      {name, "job.sbatch", sweep_script(context.head(name, "", remarks, resources), std::ssize(tasks), at_once)});
}

}  // namespace

Submission draft_sweep(const SweepDesign& design, std::optional<Index> tasks, std::optional<Index> at_once,
                       const JobContext& context) {
  Submission submission;
  std::vector<SizedRun> kinds;
  const auto terms_of = [&](const JobRun& run) {
    const SizedRun& sized = kinds.emplace_back(size_run(run, context));
    return CaseTerms{sized.added_flags, sized.forecast.total_seconds};
  };
  const std::vector<OpenCase> open = add_cases(design, context.folder, terms_of, submission);
  if (!open.empty()) add_array(open, kinds, tasks, at_once, context, submission);
  add_report(submission, {kResultsName}, context, [&](const std::string& name) {
    return gather_script(context.head(name, "", "Gathers the sweep's records into results.csv.", {}),
                         {context.folder.job_name()});
  });
  return submission;
}

}  // namespace halocell::jobs
