#include <ctime>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "io/checkpoint/checkpoint_file.hpp"
#include "jobs/status.hpp"

namespace halocell::cli {
namespace {

constexpr std::string_view kStatusExamples = R"(  Two job folders:
    halocell status big strong
)";

std::string report(const Settings& settings) {
  const bool json = read_general(settings).json;
  if (const auto checkpoint = settings.get("checkpoint")) {
    if (settings.has("job-dir")) throw InputError("give --checkpoint or job folders, not both");
    return fmt::format("{}\n", peek_checkpoint(checkpoint->text).value_or(CheckpointHeader{}).generation);
  }
  std::vector<std::filesystem::path> folders = settings.paths("job-dir");
  if (folders.empty()) folders.emplace_back(".");
  std::vector<jobs::JobStatus> all;
  for (const std::filesystem::path& folder : folders) {
    const jobs::Manifest manifest = jobs::read_manifest(folder);
    std::ranges::copy(jobs::status_of(folder, manifest, jobs::ask_queue(manifest.job_names()), std::time(nullptr)),
                      std::back_inserter(all));
  }
  return json ? to_json(all) : aligned(table_of(all));
}

void status(const Settings& settings, const World& world, const Stopwatch& /*started*/) {
  world.on_root([&] { print_result(report(settings)); });
}

}  // namespace

Command status_command() {
  const OptionGroup own{"Status",
                        {{"job-dir", "DIR", "A job folder. Plain arguments are too. Default: this one.", true, true},
                         {"checkpoint", "FILE", "Print only this checkpoint's generation, or 0 if there is none."}}};
  return {"status",        "Show the state, progress and forecast end of submitted jobs.",
          kStatusExamples, {own, general_options()},
          status,          false};
}

}  // namespace halocell::cli
