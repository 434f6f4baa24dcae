#include "jobs/campaign/job_cases.hpp"

#include <set>

namespace halocell::jobs {
namespace {

namespace fs = std::filesystem;

/// A campaign that is submitted again with other lists still reports on all that it has run.
void keep_earlier_cases(Manifest& manifest, const JobFolder& folder) {
  std::set<fs::path> results;
  for (const Case& each : manifest.cases) results.insert(each.result);
  const Manifest before = folder.earlier().value_or(Manifest{});
  for (const Case& each : before.cases) {
    if (!results.contains(each.result) && folder.has(each.result)) manifest.cases.push_back(each);
  }
  std::vector<bool> taken(manifest.cases.size());
  for (const Worker& worker : manifest.workers) {
    for (const std::size_t place : worker.cases) taken[place] = true;
  }
  Worker earlier{.label = "earlier jobs", .name = folder.job_name() + "-earlier"};
  for (std::size_t place = 0; place < taken.size(); ++place) {
    if (!taken[place]) earlier.cases.push_back(place);
  }
  if (!earlier.cases.empty()) manifest.workers.insert(manifest.workers.begin(), earlier);
}

}  // namespace

Case case_in(const fs::path& within, const model::Forecast& forecast) {
  return {within / kRecordName, within / kCheckpointName, forecast.job.problem.steps, forecast.total_seconds};
}

void add_work(Manifest& manifest, const Case& work, const std::string& label, const std::string& job_name) {
  manifest.workers.push_back({label, job_name, std::nullopt, {manifest.cases.size()}});
  manifest.cases.push_back(work);
}

void add_results(Submission& submission, const std::vector<fs::path>& results, const JobFolder& folder) {
  submission.outdated = results;
  add_work(submission.manifest, {results.front()}, results.front(), folder.job_name() + "-report");
  folder.check_free_for(submission.manifest);
  keep_earlier_cases(submission.manifest, folder);
}

void add_report(Submission& submission, const std::vector<fs::path>& results, const JobContext& context,
                const std::function<std::string(const std::string& job_name)>& script) {
  add_results(submission, results, context.folder);
  const std::string& name = submission.manifest.workers.back().name;
  submission.batches.push_back({name, "report.sbatch", script(name), 1, true});
}

}  // namespace halocell::jobs
