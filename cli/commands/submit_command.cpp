#include "cli/command.hpp"
#include "cli/options/allocation_options.hpp"
#include "cli/options/job_options.hpp"
#include "cli/options/machine_options.hpp"
#include "cli/options/passed_flags.hpp"
#include "jobs/job_drafts.hpp"

namespace halocell::cli {
namespace {

constexpr std::string_view kSubmitExamples = R"(  First measure the cluster, which leaves profile/machine.json:
    halocell submit --calibrate --nodes 2 --gpus-per-node 4 --job-dir profile
  A long run, which goes on in further jobs until it leaves big/record.json. The flags of 'halocell run' follow --:
    halocell submit --machine profile/machine.json --nodes 8 --gpus-per-node 4 --job-dir big -- \
        --size 1000000x1000000 --soup 0.5 --steps 50000000 --output big.png
  Only look at the script and its forecast:
    halocell submit --machine h100-infiniband --nodes 8 --job-dir big --dry-run -- --config run.conf
)";

Submission draft(const Settings& settings, JobContext& context) {
  const Index nodes = settings.integer("nodes", 1, kMaxDevices).value_or(1);
  if (settings.enabled("calibrate")) {
    if (const jobs::Flags given = flags_given(settings, machine_options()); !given.empty())
      throw InputError("--calibrate makes a profile, and takes no --{} before the --", given.front().name);
    model::Allocation allocation = read_node_shape(settings);
    allocation.nodes = nodes;
    const CalibrationFlags calibration = read_calibration_flags(settings, context.folder);
    return draft_calibration(allocation, calibration.flags, calibration.output, context);
  }
  read_profile(settings, context);
  JobRun run = read_job_run(settings, {}, RunPlace::kAlone, context);
  run.allocation.nodes = nodes;
  return draft_run(run, context);
}

void submit(const Settings& settings, const World& world, const Stopwatch& /*started*/) {
  submit_jobs(settings, world, [&](JobContext& context) { return draft(settings, context); });
}

}  // namespace

Command submit_command() {
  const OptionGroup own{
      "The job (the flags of 'halocell run' follow --)",
      {{"calibrate", nullptr, "Measure the nodes instead. Then the flags of 'halocell calibrate' follow."},
       {"nodes", "N", "Default: 1."}}};
  return {"submit",        "Queue a run under Slurm, sized by the model, that resumes until it is done.",
          kSubmitExamples, job_options(own),
          submit,          false};
}

}  // namespace halocell::cli
