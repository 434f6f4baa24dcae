#include "jobs/submission.hpp"

#include <fmt/ranges.h>

#include "base/atomic_file.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "jobs/slurm/quoting.hpp"
#include "jobs/slurm/slurm.hpp"
#include "kernels/kernels.hpp"

namespace halocell::jobs {
namespace {

namespace fs = std::filesystem;

constexpr const char* kKernelFolder = "kernels";

/// This machine may lack what the nodes have, so a kernel that it cannot compile is no reason to refuse a job.
void warm_kernels(const Submission& submission, const JobContext& context, Reporter& reporter) {
  const KernelCache cache(context.folder.path() / kKernelFolder);
  try {
    if (cache.problem()) throw InputError("{}", *cache.problem());
    for (const model::Forecast& forecast : submission.forecasts)
      kernels::warm_cache(model::plan_for(context.machine, forecast.job), cache);
    cache.binaries(submission.workload_programs, context.machine.device);
  } catch (const api::Error& error) {
    reporter.warning(fmt::format("the nodes must compile the kernels themselves, since here {}", error.what()));
  }
}

/// A server for each node that writes or each gigabyte, whichever is more. Past a few dozen they gain nothing.
void stripe(const Submission& submission, const JobContext& context, Reporter& reporter) {
  constexpr Index kMaxStripes = 48;
  Index count = 0;
  for (const model::Forecast& forecast : submission.forecasts) {
    count = std::max(
        {count, forecast.job.placement.nodes(), ceil_div(forecast.job.problem.packed_bytes(), Index{1} << 30)});
  }
  count = context.site.stripes.value_or(count > 1 ? std::min(count, kMaxStripes) : 0);
  if (count == 0) return;
  // Folders that are made later take after the one that holds them.
  for (const Batch& batch : submission.batches) {
    if (const auto reason = context.folder.stripe(batch.script.parent_path(), count))
      return reporter.warning("the folder is on Lustre, but could not be striped: " + *reason);
  }
  if (!submission.own_checkpoint) return;
  // Stripes would slow down whatever small files the user keeps there too.
  const fs::path folder = submission.own_checkpoint->parent_path();
  std::error_code ignored;
  const bool is_its_own =
      std::all_of(fs::directory_iterator(folder, ignored), {}, [&](const fs::directory_entry& entry) {
        return entry.path().filename().string().starts_with(submission.own_checkpoint->filename().string());
      });
  const std::optional<std::string> reason = is_its_own ? context.folder.stripe(folder, count)
                                            : is_on_lustre(folder)
                                                ? std::optional<std::string>("it holds other files too")
                                                : std::nullopt;
  if (reason)
    reporter.warning(fmt::format(
        "the checkpoint's folder is on Lustre, and is not striped: {}. 'lfs setstripe --stripe-count {}' does that",
        *reason, count));
}

void queue_batch(const Batch& batch, const fs::path& folder, Manifest& manifest, std::vector<std::string>& ids,
                 Reporter& reporter) {
  try {
    ids.push_back(sbatch(folder / batch.script, batch.follows ? ids : std::vector<std::string>{}));
  } catch (const InputError& error) {
    if (!batch.follows || ids.empty()) throw;
    return reporter.warning(
        fmt::format("{}\nThe runs stay queued. When they have ended, 'bash {}' writes the report. A site file's "
                    "report-partition and report-directive are for that job",
                    error.what(), shell_word((folder / batch.script).string())));
  }
  for (Worker& worker : manifest.workers) {
    if (worker.name == batch.job_name) worker.id = ids.back() + (worker.task ? fmt::format("_{}", *worker.task) : "");
  }
  try {
    for (Index copy = 1; copy < batch.copies; ++copy) ids.push_back(sbatch(folder / batch.script));
  } catch (const InputError& error) {
    reporter.warning(fmt::format("the chain is shorter than planned, and must lengthen itself: {}", error.what()));
  }
}

}  // namespace

ScriptHead JobContext::head(const std::string& job_name, const fs::path& within, const std::string& remarks,
                            const Resources& resources) const {
  if (const Index ranks = resources.nodes * resources.ranks_per_node; why_one_rank && ranks > 1)
    throw InputError(
        "the job has {} ranks, and {}: ask for one node with --ranks-per-node 1, or install MPI and build halocell "
        "again",
        ranks, *why_one_rank);
  return {job_name, within.empty() ? folder.path() : folder.path() / within,
          program,  folder.path() / kKernelFolder,
          remarks,  resources,
          site};
}

void write_files(const Submission& submission, JobFolder& folder) {
  for (const fs::path& name : submission.folders) folder.make(name);
  for (const auto& [name, text] : submission.files) folder.write(name, text);
  for (const fs::path& name : submission.outdated) folder.set_aside(name);
  // This starts the count of a run's attempts without progress afresh.
  for (const fs::path& within : submission.run_folders) folder.note(within, "submitted by halocell, log format 1");
  folder.write(kManifestName, to_json(submission.manifest));
}

std::vector<std::string> enqueue(Submission submission, JobContext& context, Reporter& reporter) {
  JobFolder& folder = context.folder;
  const fs::path manifest_path = folder.path() / kManifestName;
  require_sbatch();
  folder.create();
  warm_kernels(submission, context, reporter);
  for (const Batch& batch : submission.batches) folder.write(batch.script, batch.text);
  stripe(submission, context, reporter);
  write_files(submission, folder);

  std::vector<std::string> ids;
  try {
    for (const Batch& batch : submission.batches) queue_batch(batch, folder.path(), submission.manifest, ids, reporter);
  } catch (const InputError&) {
    if (!scancel(ids)) reporter.warning(fmt::format("jobs {} could not be cancelled", fmt::join(ids, ", ")));
    // A folder that nothing was queued from is free for any other problem.
    if (std::error_code ignored; !folder.earlier() && ids.empty()) fs::remove(manifest_path, ignored);
    throw;
  }
  write_file(manifest_path, to_json(submission.manifest));
  return ids;
}

}  // namespace halocell::jobs
