#include "cli/options/site_options.hpp"

#include "base/text.hpp"
#include "jobs/slurm/quoting.hpp"
#include "jobs/slurm/slurm.hpp"

namespace halocell::cli {
namespace {

OptionGroups site_file_options() {
  OptionGroup file = site_options();
  file.options.front() = {"format-version", "N", ""};
  return {file, request_options()};
}

std::vector<std::string> lines_of(const Settings& settings, const std::string& name) {
  std::vector<std::string> lines;
  for (const Sourced& value : settings.all(name)) jobs::check_one_line(lines.emplace_back(value.text));
  return lines;
}

std::optional<std::string> text_of(const Settings& settings, const std::string& name) {
  return settings.has(name) ? std::optional(lines_of(settings, name).front()) : std::nullopt;
}

/// Slurm reads a bare number as minutes, and halocell's other options read it as seconds.
std::optional<double> read_limit(const Settings& settings, const std::string& name) {
  const std::optional<double> seconds = settings.duration(name);
  if (!seconds) return std::nullopt;
  settings.get(name)->parse([&](const std::string& text) {
    if (parse_number<double>(text)) throw InputError("--{} needs a unit, as in {}m or {}h", name, text, text);
    if (*seconds <= 0) throw InputError("--{} must be over 0", name);
  });
  return seconds;
}

template <class Number>
void tighten(std::optional<Number>& limit, const std::optional<Number>& other) {
  if (other) limit = std::min(limit.value_or(*other), *other);
}

}  // namespace

OptionGroup site_options() {
  return {"The site",
          {{"site", "FILE", "These options in a file, a line each. Flags win over it. Default: $HALOCELL_SITE."},
           {"partition", "NAME", "Default: Slurm's."},
           {"account", "NAME", "Default: Slurm's."},
           {"qos", "NAME", "Default: Slurm's."},
           {"module", "NAME", "Load this module in the job. Repeatable.", true},
           {"setup", "COMMAND", "A line of shell to run before that. Repeatable.", true},
           {"mpi", "NAME", "For srun --mpi. Default: pmix."},
           {"directive", "OPTION", "One more for sbatch, as in --constraint=h100. Repeatable.", true, false, true},
           {"max-time", "TIME", "The longest job, if that is less than the partition says: 24h or D-HH:MM:SS."},
           {"max-array-tasks", "N", "The most tasks in an array, if that is less than Slurm says."},
           {"resume-by", "requeue|chain", "How a run gets its next job. Default: requeue, unless Slurm has it off."},
           {"cpus-per-gpu", "N", "Default: 2."},
           {"stripes", "N", "Lustre servers for the folder; 0 leaves it alone. Default: chosen."},
           {"report-partition", "NAME", "For the one-core job that ends a campaign. Default: --partition."}}};
}

OptionGroup request_options() {
  return {"Time and memory",
          {{"margin", "FRACTION", "Added to the upper end of the forecast, and to its memory. Default: 0.25."},
           {"time", "TIME", "Each job's limit, in place of that."},
           {"memory", "SIZE", "For each node, in place of that: 64G, or none to leave it to the site."}}};
}

jobs::Site read_site(Settings settings) {
  if (const auto file = settings.has("site") ? settings.get("site")->text : environment("HALOCELL_SITE")) {
    settings.fall_back_on(site_file_options(), *file);
    if (settings.integer("format-version", 1, INT32_MAX) > jobs::kSiteFormatVersion) {
      throw InputError("{} is a site file from a newer halocell: this one reads up to format-version {}", *file,
                       jobs::kSiteFormatVersion);
    }
  }
  jobs::Site site{.partition = text_of(settings, "partition"),
                  .account = text_of(settings, "account"),
                  .qos = text_of(settings, "qos"),
                  .report_partition = text_of(settings, "report-partition"),
                  .setup = lines_of(settings, "setup")};
  // As sbatch itself would take them.
  if (!site.partition) site.partition = environment("SBATCH_PARTITION");
  if (!site.account) site.account = environment("SBATCH_ACCOUNT");
  if (!site.qos) site.qos = environment("SBATCH_QOS");
  for (const Sourced& directive : settings.all("directive"))
    site.directives.push_back(directive.parse(jobs::parse_directive));
  site.modules = lines_of(settings, "module");
  site.mpi = text_of(settings, "mpi").value_or(site.mpi);
  site.cpus_per_gpu = settings.integer("cpus-per-gpu", 1, 1024).value_or(site.cpus_per_gpu);
  site.stripes = settings.integer("stripes", 0, 2000);
  site.margin = settings.real("margin", 0, 10).value_or(site.margin);
  site.seconds = read_limit(settings, "time");
  if (const auto memory = settings.get("memory")) site.mebibytes = memory->parse(jobs::parse_mebibytes);

  site.limits = jobs::ask_limits(site.partition);
  tighten(site.limits.seconds, read_limit(settings, "max-time"));
  tighten(site.limits.array_tasks, settings.integer("max-array-tasks", 1, INT32_MAX));
  site.resume_by = static_cast<jobs::ResumeBy>(
      settings.choice("resume-by", {"requeue", "chain"}).value_or(site.limits.requeues ? 0 : 1));
  return site;
}

}  // namespace halocell::cli
