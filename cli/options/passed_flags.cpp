#include "cli/options/passed_flags.hpp"

#include <set>

#include "base/atomic_file.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/options/allocation_options.hpp"
#include "cli/options/device_options.hpp"
#include "cli/options/machine_options.hpp"
#include "cli/options/rule_options.hpp"
#include "cli/options/run_options.hpp"
#include "measure/calibrate.hpp"
#include "model/machine_json.hpp"
#include "simulation/profiles.hpp"

namespace halocell::cli {
namespace {

namespace fs = std::filesystem;

jobs::Flags all_flags(const Settings& settings, const OptionGroups& groups) {
  jobs::Flags flags;
  for (const OptionGroup& group : groups) std::ranges::copy(flags_given(settings, group), std::back_inserter(flags));
  return without(flags, "config");
}

Settings read_passed(const OptionGroups& groups, const std::vector<std::string>& arguments, jobs::JobFolder& folder) {
  Settings settings(groups, arguments);
  if (settings.has("help")) throw InputError("--help goes before the --");
  keep_config(settings, folder);
  return settings;
}

void refuse_what_the_job_sets(const Settings& run, RunPlace place, const model::Machine& machine) {
  for (const char* name : {"network", "ports-per-node", "set"}) {
    if (run.has(name)) throw InputError("--{} changes the profile, and goes before the --", name);
  }
  if (run.has("end-time")) throw InputError("--end-time is set by each job; --time limits how long they are");
  for (const char* name : {"checkpoint", "record"}) {
    if (place == RunPlace::kInCampaign && run.has(name))
      throw InputError("--{} cannot be given: each run of a campaign has its own, in its folder", name);
  }
  check_backend(machine, read_backend(run));
}

fs::path placed_output(const fs::path& path, RunPlace place) {
  if (place == RunPlace::kAlone) return fs::absolute(path);
  if (path != path.filename()) {
    throw InputError("each run of a campaign writes to its own folder, so an output needs a bare name, not {}",
                     path.string());
  }
  return path;
}

/// Nothing if it is where the job puts it anyway.
std::optional<fs::path> own_place(const Settings& run, const std::string& name, const fs::path& usual) {
  if (!run.has(name)) return std::nullopt;
  const fs::path path = fs::absolute(run.get(name)->text);
  std::error_code ignored;
  return fs::weakly_canonical(path, ignored) == usual ? std::nullopt : std::optional(path);
}

/// A job names the copy of the file that the rule came from, however that was found, and so looks for none.
void add_rule_file(const fs::path& file, const ProblemRequest& request, jobs::JobFolder& folder, JobRun& job) {
  const std::optional<Sourced> suffix = request.rule ? part_rule(*request.rule).suffix : std::nullopt;
  const std::string copy = folder.copy_of(file).string() + (suffix ? ":" + suffix->text : "");
  job.problem.push_back({"rule", copy});
  job.flags.push_back({"rule", folder.path() / copy});
}

void rewrite_flags(const Settings& run, const ProblemRequest& request, RunPlace place, jobs::JobFolder& folder,
                   JobRun& job) {
  // The job sets these itself. A start in a config file may have lost to one that is a flag.
  std::set<std::string> dropped{"machine", "backend", "threads",    "devices",
                                "record",  "resume",  "checkpoint", "rule-dir"};
  if (!request.soup) dropped.insert("soup");
  if (!request.input) dropped.insert({"input", "at"});
  if (const std::optional<fs::path> file = file_of(*job.setup.problem.rule)) {
    dropped.insert("rule");
    add_rule_file(*file, request, folder, job);
  }
  const OptionGroups groups = run_options();
  const jobs::Flags problem = flags_given(run, groups.front());
  for (jobs::Flag flag : all_flags(run, groups)) {
    if (dropped.contains(flag.name)) continue;
    const bool copied = flag.name == "input";
    if (copied) flag.value = folder.copy_of(*flag.value);
    if (std::ranges::count(problem, flag.name, &jobs::Flag::name) > 0) job.problem.push_back(flag);
    if (copied) flag.value = folder.path() / *flag.value;
    if (std::set<std::string>{"output", "stats", "plot", "frames"}.contains(flag.name))
      flag.value = placed_output(*flag.value, place);
    job.flags.push_back(flag);
  }
}

}  // namespace

jobs::Flags flags_given(const Settings& settings, const OptionGroup& group) {
  jobs::Flags flags;
  for (const Option& option : group.options) {
    if (option.value == nullptr) {
      if (settings.enabled(option.name)) flags.push_back({option.name});
    } else {
      for (const Sourced& value : settings.all(option.name)) flags.push_back({option.name, value.text});
    }
  }
  return flags;
}

void keep_config(const Settings& settings, jobs::JobFolder& folder) {
  if (settings.has("config") && fs::is_regular_file(settings.get("config")->text))
    folder.copy_of(settings.get("config")->text);
}

JobRun read_job_run(const Settings& settings, const jobs::Flags& more, RunPlace place, JobContext& context) {
  std::vector<std::string> arguments = settings.passed_on();
  if (arguments.empty() && more.empty())
    throw InputError("the run's own flags are missing: they follow --, as in '-- --size 64x64 --soup 0.5 --steps 9'");
  std::ranges::copy(words_of(more), std::back_inserter(arguments));
  const Settings run = read_passed(run_options(), arguments, context.folder);
  refuse_what_the_job_sets(run, place, context.machine);
  if (run.is_flag("machine") && run.get("machine")->text != settings.get("machine")->text)
    throw InputError("--machine goes before the --, and a job has only one");
  read_stall_seconds(run);
  // The options that go with a checkpoint are read only where there is one.
  if (!run.has("checkpoint"))
    arguments.push_back("--checkpoint=" + (context.folder.path() / jobs::kCheckpointName).string());

  const ProblemRequest request = read_problem(run);
  JobRun job{.setup = resolve(request),
             .allocation = read_allocation(settings, run, context.machine),
             .outputs = read_outputs(Settings(run_options(), arguments))};
  job.layout = read_layout(run, job.setup.problem);
  job.allocation.slices = read_device_request(run).slicing.slices;
  job.outputs.record.reset();
  for (fs::path& path : job.outputs.files) path = placed_output(path, place);
  for (std::optional<fs::path>* path : {&job.outputs.stats, &job.outputs.plot, &job.outputs.frames}) {
    if (*path) *path = placed_output(**path, place);
  }
  job.checkpoint = own_place(run, "checkpoint", context.folder.path() / jobs::kCheckpointName);
  job.record = own_place(run, "record", context.folder.path() / jobs::kRecordName);
  std::ranges::copy(settings.existing({"config", "machine", "site"}), std::back_inserter(job.outputs.spared));
  if (job.record) {
    check_spares(*job.record, job.outputs.spared);
    check_spares(*job.record, with_rule_files(run.existing({"input"}), {job.setup.problem.rule}));
  }
  job.outputs.checkpoint->path = job.checkpoint.value_or(context.folder.path() / jobs::kCheckpointName);
  rewrite_flags(run, request, place, context.folder, job);
  return job;
}

CalibrationFlags read_calibration_flags(const Settings& settings, jobs::JobFolder& folder) {
  const OptionGroups groups = calibrate_command().options;
  const Settings own = read_passed(groups, settings.passed_on(), folder);
  // Read for their errors alone, which should not wait for the job.
  read_backend(own);
  read_stall_seconds(own);
  own.integer("runs", kFewestCalibrationRuns, kMaxCalibrationRuns);
  read_ports(own);
  if (own.has("machine")) model::read_machine(own.get("machine")->text);

  CalibrationFlags result{without(without(all_flags(own, groups), "output"), "rule-dir"),
                          own.has("output") ? fs::absolute(own.get("output")->text) : folder.path() / "machine.json"};
  const std::vector<RulePointer> rules = read_rules(own);
  check_spares(result.output, with_rule_files(own.existing({"config"}), rules));
  auto rule = rules.begin();
  for (jobs::Flag& flag : result.flags) {
    std::optional<fs::path> file;
    if (flag.name == "rule") file = file_of(**rule++);
    if (flag.name == "machine") file = *flag.value;
    if (file) flag.value = folder.path() / folder.copy_of(*file);
    if (flag.name == "save") flag.value = fs::absolute(*flag.value);
  }
  result.flags.push_back({"output", result.output});
  if (settings.has("gpus-per-node") && !own.has("backend")) result.flags.push_back({"backend", "cuda"});
  return result;
}

}  // namespace halocell::cli
