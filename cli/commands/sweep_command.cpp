#include "cli/command.hpp"
#include "cli/options/job_options.hpp"
#include "cli/options/passed_flags.hpp"
#include "jobs/job_drafts.hpp"

namespace halocell::cli {
namespace {

constexpr std::string_view kSweepExamples = R"(  3 sizes, 9 densities and 20 seeds, gathered into soups/results.csv:
    halocell sweep --machine machine.json --job-dir soups --vary size=1024x1024,2048x2048,4096x4096 \
        --vary soup=0.1..0.9:0.1 --vary seed=1..20 -- --steps 100000
  The same line again runs only the cases that have no record, so a list may grow. Semicolons part values
  that have commas:
    halocell sweep --machine machine.json --job-dir edges --vary 'boundary=torus;dead;torus,dead' \
        --vary rule=B3/S23,B36/S23 -- --size 4096x4096 --soup 0.5 --steps 100000
)";

void sweep(const Settings& settings, const World& world, const Stopwatch& /*started*/) {
  submit_jobs(settings, world, [&](JobContext& context) {
    SweepDesign design{.tasks = settings.integer("tasks", 1, jobs::kMaxCases)};
    for (const Sourced& axis : settings.all("vary")) design.axes.push_back(axis.parse(jobs::parse_axis));
    if (design.axes.empty()) throw InputError("--vary NAME=LIST is missing: what should differ between the cases?");
    const Index nodes = settings.integer("nodes", 1, kMaxDevices).value_or(1);
    read_profile(settings, context);
    design.run_with = [&](const jobs::Flags& varied) {
      JobRun run = read_job_run(settings, varied, RunPlace::kInCampaign, context);
      run.allocation.nodes = nodes;
      return run;
    };
    return draft_sweep(design, context);
  });
}

}  // namespace

Command sweep_command() {
  const OptionGroup own{
      "The sweep (the flags that all its runs share follow --)",
      {{"vary", "NAME=LIST",
        "A flag of 'halocell run' and its values: seed=1..20, soup=0.1..0.9:0.2 or a list. Repeatable.", true},
       {"tasks", "N", "Array tasks to share the cases among. Default: one for each ten minutes of work."},
       {"nodes", "N", "For each case. Default: 1."}}};
  return {"sweep",        "Queue a run for each combination of values, and gather them into one CSV file.",
          kSweepExamples, job_options(own),
          sweep,          false};
}

}  // namespace halocell::cli
