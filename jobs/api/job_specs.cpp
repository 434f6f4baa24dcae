#include "jobs/api/job_specs.hpp"

#include <set>

#include "base/atomic_file.hpp"
#include "io/patterns/golly_grid.hpp"
#include "model/machine_json.hpp"
#include "rules/catalogue.hpp"
#include "simulation/api/translation.hpp"
#include "simulation/forecasting.hpp"

namespace halocell::api {
namespace {

namespace fs = std::filesystem;

fs::path placed_output(const fs::path& path, RunPlace place) {
  if (place == RunPlace::kAlone) return fs::absolute(path);
  if (path != path.filename()) {
    throw InputError("each run of a campaign writes to its own folder, so an output needs a bare name, not {}",
                     path.string());
  }
  return path;
}

/// The value of an option that names files, with each of them changed.
std::string with_files(const Option& option, const std::string& value, const Option::FileChange& change) {
  if (!option.with_files) return change(value);
  return option.with_files(value, [&](const std::string& file) {
    std::string changed = change(file);
    if (option.name == "replicas" && changed.find(';') != std::string::npos)
      throw InputError("a semicolon parts the files of --replicas, so give a --job-dir with a plainer name");
    return changed;
  });
}

/// Fills in the job's two lists of flags.
void store_flags(const Flags& given, RunPlace place, jobs::JobFolder& folder, jobs::JobRun& job) {
  // The job sets these itself.
  std::set<std::string> dropped{"machine", "backend",    "threads",  "devices", "record",
                                "resume",  "checkpoint", "rule-dir", "config"};
  // It names the copy of the file that the rule came from, however that was found, and so looks for none.
  if (const std::optional<fs::path> file = rules::file_of(*job.setup.problem.rule)) {
    const std::optional<Sourced> rule = value_of(given, "rule");
    const std::optional<Sourced> suffix = rule ? io::part_rule(*rule).suffix : std::nullopt;
    const std::string copy =
        folder.copy_of(*file, *job.setup.problem.rule).string() + (suffix ? ":" + suffix->text : "");
    job.problem.push_back({"rule", copy});
    job.flags.push_back({"rule", folder.path() / copy});
    dropped.insert("rule");
  }
  RunSpec defaults;
  const Options options = options_of(defaults);
  for (const OptionGroup& group : options) {
    for (jobs::Flag flag : script_flags(given, group)) {
      if (dropped.contains(flag.name)) continue;
      const Option& option = *find_option(options, flag.name);
      const auto changed = [&](Option::Trait trait, const Option::FileChange& change) {
        return jobs::Flag{flag.name, option.is(trait) ? with_files(option, *flag.value, change) : flag.value};
      };
      const auto copy = [&](const std::string& file) { return folder.copy_of(file); };
      if (&group == &options[kProblemGroup]) job.problem.push_back(changed(Option::kRead, copy));
      flag = changed(Option::kRead, [&](const std::string& file) { return folder.path() / copy(file); });
      flag = changed(Option::kWritten, [&](const std::string& file) { return placed_output(file, place); });
      job.flags.push_back(flag);
    }
  }
}

template <class Spec>
jobs::Flags stored_flags(Spec spec) {
  jobs::Flags flags;
  for (const OptionGroup& group : options_of(spec))
    std::ranges::copy(without(script_flags(to_flags(spec), group), "config"), std::back_inserter(flags));
  return flags;
}

}  // namespace

void refuse_what_the_job_sets(const Flags& run, RunPlace place, const JobSpec& job) {
  const auto has = [&](const char* name) { return find_flag(run, name) != nullptr; };
  for (const char* name : {"network", "ports-per-node", "set"}) {
    if (has(name)) throw InputError("--{} changes the profile, and goes before the --", name);
  }
  if (has("end-time")) throw InputError("--end-time is set by each job; --time limits how long they are");
  for (const char* name : {"checkpoint", "record"}) {
    if (place == RunPlace::kInCampaign && has(name))
      throw InputError("--{} cannot be given: each run of a campaign has its own, in its folder", name);
  }
  if (is_flag(run, "machine") && find_flag(run, "machine")->text != job.machine)
    throw InputError("--machine goes before the --, and a job has only one");
}

std::optional<fs::path> own_place(const fs::path& given, const fs::path& usual) {
  std::error_code ignored;
  return given.empty() || fs::weakly_canonical(fs::absolute(given), ignored) == usual
             ? std::nullopt
             : std::optional(fs::absolute(given));
}

jobs::Flags script_flags(const Flags& flags, const OptionGroup& group) {
  jobs::Flags found;
  for (const Option& option : group.options) {
    if (!option.value.empty()) {
      for (const Sourced& value : values_of(flags, option.name)) found.push_back({option.name, value.text});
    } else if (is_on(flags, option.name)) {
      found.push_back({option.name});
    }
  }
  return found;
}

void keep_config(const Flags& flags, jobs::JobFolder& folder) {
  if (const Flag* config = find_flag(flags, "config"); config != nullptr && fs::is_regular_file(config->text))
    folder.copy_of(config->text);
}

jobs::JobRun stored_run_of(const RunSpec& spec, RunPlace place, const JobSpec& job, const Flags& job_flags,
                           jobs::JobFolder& folder) {
  const Flags given = to_flags(spec);
  keep_config(given, folder);
  refuse_what_the_job_sets(given, place, job);

  const fs::path usual_checkpoint = folder.path() / jobs::kCheckpointName;
  const std::optional<fs::path> checkpoint = own_place(spec.outputs.checkpoint.path, usual_checkpoint);
  RunSpec stored = spec;
  stored.outputs.checkpoint.path = checkpoint.value_or(usual_checkpoint);
  stored.outputs.record.reset();
  // A campaign deletes the checkpoints of a run that has finished.
  const bool spares_last = place == RunPlace::kInCampaign && find_flag(given, "last-checkpoint") == nullptr;
  if (spares_last) stored.outputs.checkpoint.at_end = false;
  checked_flags(stored);
  for (fs::path* path : simulation::written_files(stored.outputs)) *path = placed_output(*path, place);

  simulation::ProblemRequest request = request_of(spec.problem, given);
  request.rule_options.translate = [&](const fs::path& file) { return folder.translation_of(file); };
  jobs::JobRun run{.setup = simulation::resolve(request),
                   .devices = devices_of(spec.layout),
                   .outputs = stored.outputs,
                   .checkpoint = checkpoint,
                   .record = own_place(spec.outputs.record.value_or(""), folder.path() / jobs::kRecordName)};
  run.layout = layout_of(spec.layout, given, run.setup.problem);
  std::ranges::copy(existing(given, {"config", "machine"}), std::back_inserter(run.setup.spared));
  std::ranges::copy(existing(job_flags, {"config", "machine", "site"}), std::back_inserter(run.setup.spared));
  if (run.record) {
    check_spares(*run.record, run.setup.spared);
    check_spares(*run.record, with_rule_files(existing(given, {"input"}), {run.setup.problem.rule}));
  }
  store_flags(given, place, folder, run);
  if (spares_last) run.flags.push_back({"last-checkpoint", "off"});
  return run;
}

jobs::JobRun job_run_of(const RunSpec& spec, RunPlace place, const JobSpec& job, const Flags& job_flags,
                        jobs::JobContext& context) {
  simulation::check_backend(context.machine, kind_of(spec.layout.backend));
  jobs::JobRun run = stored_run_of(spec, place, job, job_flags, context.folder);
  run.allocation = allocation_of({job.nodes.value_or(1), job.ranks_per_node, job.gpus_per_node}, job.nodes.has_value(),
                                 spec.layout, context.machine);
  return run;
}

jobs::Flags check_flags_of(const CheckSpec& spec, const JobSpec& job, jobs::JobFolder& folder) {
  const Flags given = to_flags(spec);
  keep_config(given, folder);
  CheckSpec stored = spec;
  stored.output = spec.output ? fs::absolute(*spec.output) : folder.path() / jobs::kFindingsName;
  check_spares(*stored.output, existing(given, {"config"}));
  stored.storage = spec.storage ? fs::absolute(*spec.storage) : folder.path();
  if (job.gpus_per_node && find_flag(given, "backend") == nullptr) stored.layout.backend = Backend::kCuda;
  return stored_flags(stored);
}

CalibrationFlags calibration_flags_of(const CalibrationSpec& spec, const JobSpec& job, jobs::JobFolder& folder) {
  const Flags given = to_flags(spec);
  keep_config(given, folder);
  if (spec.machine) model::read_machine(*spec.machine);  // Its errors should not wait for the job.
  const std::vector<RulePointer> rules = rules_of(spec.rules, given);

  CalibrationSpec stored = spec;
  stored.output = spec.output ? fs::absolute(*spec.output) : folder.path() / "machine.json";
  check_spares(*stored.output, with_rule_files(existing(given, {"config"}), rules));
  stored.storage = spec.storage   ? std::optional(fs::absolute(*spec.storage))
                   : spec.machine ? std::nullopt
                                  : std::optional(folder.path());
  for (std::string& each : stored.imports) {
    const std::size_t name = each.find('=') + 1;
    each = each.substr(0, name) + (folder.path() / folder.copy_of(each.substr(name))).string();
  }
  stored.rules.rule_dirs.clear();
  for (std::size_t i = 0; i < rules.size(); ++i) {
    if (const std::optional<fs::path> file = rules::file_of(*rules[i]))
      stored.rules.names[i] = folder.path() / folder.copy_of(*file, *rules[i]);
  }
  if (spec.machine) stored.machine = folder.path() / folder.copy_of(*spec.machine);
  if (spec.save) stored.save = fs::absolute(*spec.save);
  if (job.gpus_per_node && find_flag(given, "backend") == nullptr) stored.backend = Backend::kCuda;

  return {.flags = stored_flags(stored), .output = *stored.output};
}

}  // namespace halocell::api
