#include "jobs/local/local_draft.hpp"

#include <unistd.h>

#include "base/process.hpp"
#include "jobs/campaign/job_cases.hpp"
#include "kernels/kernels.hpp"
#include "plan/plane.hpp"

namespace halocell::jobs {
namespace {

Flags flags_to_run_here(const JobRun& run, DeviceKind kind, const JobContext& context) {
  Flags flags{{"backend", std::string(name_of(kind))}};
  if (run.devices.threads) flags.push_back({"threads", std::to_string(*run.devices.threads)});
  if (!run.outputs.checkpoint.every_seconds) flags.push_back({"checkpoint-every", "600"});
  flags.insert(flags.end(), context.machine_flags.begin(), context.machine_flags.end());
  return flags;
}

}  // namespace

LocalSweep draft_local_sweep(const SweepDesign& design, std::optional<Index> gpus_each, std::optional<Index> at_once,
                             const JobContext& context, Reporter& reporter) {
  LocalSweep sweep;
  std::optional<LocalDevices> devices;
  Index largest_bytes = 0;
  const auto terms_of = [&](const JobRun& run) {
    const bool is_first = !devices;
    if (is_first) devices.emplace(run.devices, gpus_each, reporter);
    const Plan plan = devices->admit(run);
    check_files(run, context.folder);
    if (is_first) kernels::check_compiles(plan);
    largest_bytes = std::max(largest_bytes, at_start(run.setup.problem).packed_bytes());
    return CaseTerms{flags_to_run_here(run, devices->kind(), context)};
  };
  sweep.open = add_cases(design, context.folder, terms_of, sweep.submission);
  Manifest& manifest = sweep.submission.manifest;
  manifest.host = host_name();
  if (devices && !sweep.open.empty()) {
    sweep.slots = devices->slots(std::ssize(sweep.open), at_once);
    Worker worker{.label = "on " + manifest.host, .name = context.folder.job_name(), .id = std::to_string(::getpid())};
    for (const OpenCase& each : sweep.open) worker.cases.push_back(each.place);
    manifest.workers.push_back(worker);
    sweep.submission.rooms.push_back(checkpoint_room(context.folder, real(largest_bytes * std::ssize(sweep.slots))));
  }
  add_results(sweep.submission, {kResultsName}, context.folder);
  return sweep;
}

}  // namespace halocell::jobs
