#include "jobs/slurm/script.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "comm/libraries.hpp"
#include "jobs/manifest.hpp"
#include "jobs/slurm/quoting.hpp"
#include "jobs/slurm/slurm.hpp"

namespace halocell::jobs {
namespace {

using Lines = std::vector<std::string>;

/// Slurm expands % in the whole path, the working folder included. A backslash anywhere turns that off, so then all
/// jobs share one log.
std::string log_path(const std::filesystem::path& folder, const std::string& log) {
  const bool literal = folder.string().find('\\') != std::string::npos;
  const std::string path = literal ? replaced(folder.string(), R"(\)", R"(\\)") : replaced(folder.string(), "%", "%%");
  return fmt::format("{}/{}", path, literal ? log.substr(0, log.find("-%")) + ".log" : log);
}

/// A site's own way to ask for GPUs or memory cannot stand beside ours.
bool gives(const Site& site, std::string_view start) {
  return std::ranges::any_of(site.directives, [&](const std::string& line) { return line.starts_with(start); });
}
bool gives_gpus(const Site& site) { return gives(site, "--gres=gpu") || gives(site, "--gpus"); }
bool gives_memory(const Site& site) { return gives(site, "--mem=") || gives(site, "--mem-per-"); }

Lines directives(const ScriptHead& head, const std::string& log) {
  const Resources& resources = head.resources;
  Lines lines{"--job-name=" + directive_word(head.name),
              "--chdir=" + directive_word(head.folder.string()),
              "--output=" + directive_word(log_path(head.folder, log)),
              "--open-mode=append",
              "--time=" + format_time_limit(resources.limit_seconds),
              fmt::format("--nodes={}", resources.nodes),
              fmt::format("--ntasks-per-node={}", resources.ranks_per_node)};
  if (resources.gpus_per_node > 0 && !gives_gpus(head.site))
    lines.push_back(fmt::format("--gpus-per-node={}", resources.gpus_per_node));
  if (resources.cpus_per_rank > 0) lines.push_back(fmt::format("--cpus-per-task={}", resources.cpus_per_rank));
  if (resources.mebibytes_per_node > 0 && !gives_memory(head.site))
    lines.push_back(fmt::format("--mem={}M", resources.mebibytes_per_node));
  if (resources.warning_seconds > 0) lines.push_back(fmt::format("--signal=USR1@{}", resources.warning_seconds));
  if (head.site.partition) lines.push_back("--partition=" + directive_word(*head.site.partition));
  if (head.site.account) lines.push_back("--account=" + directive_word(*head.site.account));
  if (head.site.qos) lines.push_back("--qos=" + directive_word(*head.site.qos));
  lines.emplace_back(head.site.resume_by == ResumeBy::kRequeue ? "--requeue" : "--no-requeue");
  return lines;
}

std::string opening(const ScriptHead& head, const std::string& log, const Lines& more_directives = {}) {
  std::string text = "#!/bin/bash\n";
  for (const std::string& line : split(trimmed(head.remarks), "\r\n")) text += trimmed("# " + line) + "\n";
  text +=
      fmt::format("# Written by halocell, in script format {}. You may edit it, and queue it again with sbatch.\n\n",
                  kScriptFormatVersion);
  for (const Lines& lines : {directives(head, log), more_directives, head.site.directives}) {
    for (const std::string& line : lines) text += "#SBATCH " + line + "\n";
  }
  text += "\n";
  for (const std::string& line : head.site.setup) text += line + "\n";
  for (const std::string& module : head.site.modules)
    text += fmt::format("module load {} || exit\n", shell_word(module));
  return text + fmt::format("folder={}\ncd \"$folder\" || exit\nexport HALOCELL_CACHE={}\nhalocell={}\n",
                            shell_word(head.folder.string()), shell_word(head.kernel_cache.string()),
                            shell_word(head.program.string()));
}

std::string launch_array(const ScriptHead& head) {
  const std::string choice =
      head.site.mpi || comm::why_no_mpi()
          ? ""
          : fmt::format("mpi_library={}\n{}", comm::mpi_version().starts_with("Open MPI") ? "open-mpi" : "other",
                        script_body("launch"));
  // From Slurm 22.05 to 23.11, srun does not inherit the job's --cpus-per-task.
  return fmt::format("{}export HALOCELL_MUST_JOIN=1\nlaunch=(srun{} --export=ALL --kill-on-bad-exit=1{})\n", choice,
                     head.site.mpi ? " --mpi=" + shell_word(*head.site.mpi) : "",
                     head.resources.cpus_per_rank > 0 ? " --cpus-per-task=\"$SLURM_CPUS_PER_TASK\"" : "");
}

std::string flags_array(const Flags& flags) {
  std::string text = "flags=(\n";
  for (const Flag& flag : flags) {
    const std::string value = flag.value ? shell_word(*flag.value) : "";
    const bool joined = value.starts_with('-');
    text += fmt::format("  --{}{}{}\n", flag.name, value.empty() ? "" : joined ? "=" : " ", value);
  }
  return text + ")\n";
}

std::string attempts(const ScriptHead& head, const std::string& job, const std::filesystem::path& checkpoint,
                     const std::string& command = "run") {
  return fmt::format(
      "command={}\n"
      "checkpoint={}\n"
      "resume_by={} # requeue or chain\n"
      "patience=3 # attempts in a row without progress\n"
      "limit_seconds={} # used only if squeue cannot tell the job's end\n"
      "job={}\n\n{}\n",
      command, shell_word(checkpoint.string()), head.site.resume_by == ResumeBy::kRequeue ? "requeue" : "chain",
      head.resources.limit_seconds, job, script_body("attempt"));
}

std::string follower(ScriptHead head, const std::vector<std::string>& runs) {
  constexpr double kReportSeconds = 15 * 60;
  head.site.seconds.reset();
  head.resources = {.limit_seconds = short_limit_seconds(kReportSeconds, head.site)};
  if (head.site.report_partition) {
    // The rest was meant for the partition of the runs.
    head.site.partition = head.site.report_partition;
    head.site.qos.reset();
    head.site.directives.clear();
  }
  std::ranges::copy(head.site.report_directives, std::back_inserter(head.site.directives));
  return opening(head, "report-%j.log") +
         fmt::format("runs={}\n\n{}\n", shell_word(fmt::to_string(fmt::join(runs, ","))), script_body("follow"));
}

}  // namespace

std::string run_script(const ScriptHead& head, const RunScript& run) {
  // Jobs of one name then run one at a time, which is all that a chain needs.
  std::string text = opening(head, "slurm-%j.log", {"--dependency=singleton"}) + launch_array(head) +
                     flags_array(run.flags) + attempts(head, "$SLURM_JOB_ID", run.checkpoint, run.command) +
                     script_body("run");
  if (!run.keeps_checkpoint) text += "rm -f checkpoint.h5 checkpoint.h5.previous checkpoint.h5.frames\n";
  if (run.record_copy) text += fmt::format("cp record.json {}\n", shell_word(run.record_copy->string()));
  return text;
}

std::string sweep_script(const ScriptHead& head, Index tasks, std::optional<Index> at_once) {
  const std::string array = fmt::format("--array=0-{}{}", tasks - 1, at_once ? fmt::format("%{}", *at_once) : "");
  return opening(head, "logs/slurm-%A_%a.log", {array}) + launch_array(head) +
         attempts(head, "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID", "checkpoint.h5") + script_body("sweep");
}

std::string calibration_script(const ScriptHead& head, const Flags& flags) {
  // The profile is of whole nodes, with all their memory and no other job on them.
  Lines whole_nodes{"--exclusive"};
  if (!head.site.mebibytes && !gives_memory(head.site)) whole_nodes.emplace_back("--mem=0");
  return opening(head, "slurm-%j.log", whole_nodes) + launch_array(head) + flags_array(flags) +
         "\n\"${launch[@]}\" \"$halocell\" calibrate \"${flags[@]}\"\n";
}

std::string check_script(const ScriptHead& head, const Flags& flags) {
  return opening(head, "slurm-%j.log") + launch_array(head) + flags_array(flags) +
         fmt::format("\n\"${{launch[@]}}\" \"$halocell\" check \"${{flags[@]}}\" && touch {}\n", kPassedName);
}

std::string probe_script(const ScriptHead& head, const Flags& flags) {
  return opening(head, "probe-%j.log") + launch_array(head) + flags_array(flags) +
         "\n\"${launch[@]}\" \"$halocell\" predict --probe --json \"${flags[@]}\" >probe.json\n";
}

std::string report_script(const ScriptHead& head, const std::vector<std::string>& runs, const Flags& flags) {
  return follower(head, runs) + flags_array(flags) + "\"$halocell\" validate \"${flags[@]}\" nodes-*/record.json\n";
}

std::string gather_script(const ScriptHead& head, const std::vector<std::string>& runs) {
  return follower(head, runs) + "\"$halocell\" gather .\n";
}

}  // namespace halocell::jobs
