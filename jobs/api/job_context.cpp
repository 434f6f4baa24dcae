#include "jobs/api/job_context.hpp"

#include "base/process.hpp"
#include "jobs/api/job_specs.hpp"
#include "simulation/options/run_options.hpp"

namespace halocell::api {
namespace {

namespace fs = std::filesystem;

/// The flags that a sweep's cases add their own to. A config file is read again for each, and so loses to those too.
Flags shared_flags(const RunSpec& run) {
  Flags flags = to_flags(run);
  const bool has_steps = find_flag(run.given, "steps") != nullptr || run.problem.steps != Problem{}.steps;
  std::erase_if(flags, [&](const Flag& flag) { return !flag.origin.empty() || (flag.name == "steps" && !has_steps); });
  return flags;
}

}  // namespace

jobs::JobContext context_of(const JobSpec& job, const Flags& flags) {
  if (job.job_dir.empty()) throw InputError("--job-dir DIR is missing: where should the job's files go?");
  const std::optional<fs::path> program = find_program(job.program);
  if (!program)
    throw InputError("the jobs need the program halocell, and {} is not there", in_quotes(job.program.string()));
  jobs::JobContext context{jobs::JobFolder(job.job_dir), {}, fs::canonical(*program)};
  keep_config(flags, context.folder);
  return context;
}

jobs::Flags machine_flags(JobSpec job, const Flags& flags) {
  return script_flags(flags, machine_options(job.machine, job.assumptions));
}

void copy_profile(const JobSpec& job, const Flags& flags, jobs::JobContext& context) {
  context.machine_flags = machine_flags(job, flags);
  for (jobs::Flag& flag : context.machine_flags) {
    if (flag.name == "machine" && fs::exists(*flag.value))
      flag.value = context.folder.path() / context.folder.copy_of(*flag.value);
  }
}

void check_rooms(const jobs::Submission& submission, bool is_dry_run, Reporter& reporter) {
  try {
    for (const auto& [folder, bytes, purpose] : submission.rooms) jobs::check_room(folder, bytes, purpose);
  } catch (const InputError& error) {
    if (!is_dry_run) throw;
    reporter.warning(error.what());
  }
}

jobs::SweepDesign design_of(const Flags& flags, const RunSpec& run,
                            const std::function<jobs::JobRun(const RunSpec&)>& store) {
  jobs::SweepDesign design;
  for (const Sourced& axis : values_of(flags, "vary")) design.axes.push_back(axis.parse(jobs::parse_axis));
  if (design.axes.empty()) throw InputError("--vary NAME=LIST is missing: what should differ between the cases?");
  design.run_with = [store, shared = shared_flags(run)](const jobs::Flags& varied) {
    RunSpec defaults;
    Flags own = shared;
    for (const jobs::Flag& flag : varied) {
      if (find_flag(shared, flag.name) != nullptr &&
          !find_option(options_of(defaults), flag.name)->is(Option::kRepeatable))
        throw InputError("--{} is both varied and given a value", flag.name);
      own.push_back({flag.name, *flag.value});
    }
    return store(from_flags<RunSpec>(own));
  };
  return design;
}

}  // namespace halocell::api
