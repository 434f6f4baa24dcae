#include "cli/options/job_options.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/options/machine_options.hpp"
#include "cli/options/passed_flags.hpp"
#include "cli/options/site_options.hpp"
#include "jobs/slurm/quoting.hpp"
#include "report/result_data.hpp"
#include "report/tables.hpp"

namespace halocell::cli {
namespace {

using Json = nlohmann::ordered_json;
namespace fs = std::filesystem;

std::string as_json(const Submission& submission, const std::vector<std::string>& ids, const fs::path& folder) {
  Json scripts = Json::array();
  for (const Batch& batch : submission.batches)
    scripts.push_back({{"path", (folder / batch.script).string()}, {"job_name", batch.job_name}, {"text", batch.text}});
  const Json json{
      {"job_ids", ids},
      {"job_dir", folder.string()},
      {"scripts", scripts},
      {"forecasts", submission.forecasts.empty() ? Json::array() : Json::parse(to_json(submission.forecasts))}};
  return json_text(json);
}

/// One script is printed bare, so that it can be saved and run. Its forecast is in its opening comment.
std::string scripts_of(const Submission& submission) {
  if (submission.batches.size() == 1) return submission.batches.front().text;
  std::string text;
  for (const Batch& batch : submission.batches)
    text += fmt::format("==> {} <==\n{}\n", batch.script.string(), batch.text);
  return text;
}

std::string submission_summary(const Submission& submission, const std::vector<std::string>& ids,
                               const fs::path& folder) {
  constexpr std::size_t kMaxRows = 20;
  const std::vector<model::Forecast>& rows = submission.forecasts;
  const bool tabled = !rows.empty() && rows.size() <= kMaxRows && submission.manifest.kind != jobs::Kind::kSweep;
  return fmt::format("{}queued      {} {}\nfollow it   halocell status {}\n", tabled ? model::to_text(rows) + "\n" : "",
                     ids.size() == 1 ? "job" : "jobs", fmt::join(ids, ", "), jobs::shell_word(folder.string()));
}

}  // namespace

OptionGroups job_options(OptionGroup own) {
  own.options.insert(own.options.end(),
                     {{"gpus-per-node", "N", "Default: the profile's, or one if --nodes is not given."},
                      {"ranks-per-node", "N", "Default: one for each GPU, or one."},
                      {"job-dir", "DIR", "For the scripts, logs, checkpoints and results. All nodes must see it."},
                      {"dry-run", nullptr, "Print the scripts, with their forecasts. Write and queue nothing."}});
  own.passes_on = true;
  return {own, request_options(), site_options(), machine_options(), general_options()};
}

void read_profile(const Settings& settings, JobContext& context) {
  context.machine = require_machine(settings);
  context.machine_flags = flags_given(settings, machine_options());
  for (jobs::Flag& flag : context.machine_flags) {
    if (flag.name == "machine" && fs::exists(*flag.value))
      flag.value = context.folder.path() / context.folder.copy_of(*flag.value);
  }
}

void submit_jobs(const Settings& settings, const World& world, const std::function<Submission(JobContext&)>& draft) {
  world.on_root([&] {
    const GeneralSettings general = read_general(settings);
    const bool dry = settings.enabled("dry-run");
    if (!settings.has("job-dir")) throw InputError("--job-dir DIR is missing: where should the job's files go?");
    JobContext context{jobs::JobFolder(settings.get("job-dir")->text), read_site(settings),
                       fs::read_symlink("/proc/self/exe")};
    keep_config(settings, context.folder);
    const Submission submission = draft(context);
    Console console(voice_for(world, general.quiet));
    if (settings.has("gpus-per-node") && !submission.forecasts.empty() && !context.machine.is_gpu()) {
      console.warning("the profile is of CPUs, so the job's GPUs will be idle; --ranks-per-node asks for none");
    }
    const std::vector<std::string> ids = dry ? std::vector<std::string>{} : enqueue(submission, context, console);
    const fs::path& folder = context.folder.path();
    print_result(general.json ? as_json(submission, ids, folder)
                 : dry        ? scripts_of(submission)
                              : submission_summary(submission, ids, folder));
  });
}

}  // namespace halocell::cli
