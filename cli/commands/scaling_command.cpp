#include "cli/command.hpp"
#include "cli/options/allocation_options.hpp"
#include "cli/options/job_options.hpp"
#include "cli/options/passed_flags.hpp"
#include "cli/options/report_options.hpp"
#include "jobs/job_drafts.hpp"

namespace halocell::cli {
namespace {

constexpr std::string_view kScalingExamples = R"(  One grid on 1, 2, 4, 8 and 16 nodes, and then strong/report.html:
    halocell scaling --machine machine.json --nodes 1..16 --gpus-per-node 4 --job-dir strong -- \
        --size 262144x262144 --soup 0.5 --steps 100000
  A grid that grows with the nodes:
    halocell scaling --machine machine.json --nodes 1,4,16 --scaling weak --job-dir weak -- \
        --size 131072x131072 --soup 0.5 --steps 100000
)";

void study(const Settings& settings, const World& world, const Stopwatch& /*started*/) {
  submit_jobs(settings, world, [&](JobContext& context) {
    const std::vector<Index> nodes = read_list(settings, "nodes", kMaxDevices);
    if (nodes.empty()) throw InputError("--nodes LIST is missing: on how many nodes should it run?");
    read_profile(settings, context);
    const JobRun run = read_job_run(settings, {}, RunPlace::kInCampaign, context);
    return draft_scaling(run, nodes, read_scaling(settings), read_max_error(settings), context);
  });
}

}  // namespace

Command scaling_command() {
  const OptionGroup own{
      "The study (the flags of 'halocell run' follow --)",
      {{"nodes", "LIST", "Like 1,2,6, or 1..64 for doublings. Counts that have a record are not run again."},
       {"scaling", "strong|weak", "Weak grows the grid with the nodes, from --size on the fewest. Default: strong."},
       {"max-error", "FRACTION", "The report's job fails if the median error is over this. Default: 0.25."}}};
  return {"scaling",
          "Queue a scaling study, and a report of forecast against measurement.",
          kScalingExamples,
          job_options(own),
          study,
          false};
}

}  // namespace halocell::cli
