#include "jobs/status.hpp"

#include <fmt/chrono.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include <sys/stat.h>

#include <algorithm>
#include <cmath>

#include "base/files.hpp"
#include "base/json_text.hpp"
#include "base/text.hpp"
#include "io/checkpoint/checkpoint_file.hpp"
#include "io/checkpoint/checkpoint_paths.hpp"
#include "io/checkpoint/workload_checkpoint.hpp"
#include "jobs/folder.hpp"

namespace halocell::jobs {
namespace {

std::string local_time(std::time_t moment) {
  std::tm parts{};
  ::localtime_r(&moment, &parts);
  return fmt::format("{:%Y-%m-%d %H:%M}", parts);
}

namespace fs = std::filesystem;

/// What the files tell of a worker's cases.
struct Saved {
  double forecast_seconds = 0;
  double seconds_left = 0;
  /// When the newest result or checkpoint was written.
  Index time = 0;
  /// Why the last case that was given up was, if any.
  std::string gave_up;
};

Index time_of(const fs::path& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 ? status.st_mtime : 0;
}

Index steps_saved(const fs::path& checkpoint, Index steps) {
  const std::optional<io::CheckpointHeader> header = io::peek_checkpoint(checkpoint);
  return std::clamp<Index>(header ? header->steps_done() : generation_saved(checkpoint), 0, steps);
}

double share(Index done, Index steps) { return steps > 0 ? static_cast<double>(done) / static_cast<double>(steps) : 0; }

void add_case(const fs::path& folder, const Case& each, JobStatus& status, Saved& saved) {
  const bool finished = fs::exists(folder / each.result);
  const bool under_way = !finished && !each.checkpoint.empty();
  const Index done = under_way ? steps_saved(folder / each.checkpoint, each.steps) : each.steps;
  status.finished_cases += finished ? 1 : 0;
  // Many cases of very many steps could overflow a sum.
  status.steps += std::min(each.steps, INT64_MAX - status.steps);
  status.steps_done += std::min(done, INT64_MAX - status.steps_done);
  saved.forecast_seconds += each.forecast_seconds;
  saved.time = std::max(saved.time, time_of(folder / (under_way ? each.checkpoint : each.result)));
  if (!under_way) return;
  saved.seconds_left += each.forecast_seconds * (1 - share(done, each.steps));
  constexpr std::string_view kGaveUp = "gave up: ";
  const std::string last = split(trimmed(read_file(folder / each.result.parent_path() / kAttemptsName)), "\n").back();
  if (const std::size_t at = last.find(kGaveUp); at != std::string::npos)
    saved.gave_up = last.substr(at + kGaveUp.size());
}

/// The oldest that has not ended, which in a chain is the one whose turn it is. Else the last that ended.
const QueueEntry* entry_of(const Worker& worker, const std::vector<QueueEntry>& queue) {
  const QueueEntry* found = nullptr;
  for (const QueueEntry& entry : queue) {
    if (entry.name != worker.name || entry.task != worker.task) continue;
    if (!entry.has_ended()) return &entry;
    found = &entry;
  }
  return found;
}

void set_forecast_end(const QueueEntry& entry, const Saved& saved, Index now, JobStatus& status) {
  constexpr double kFarthestSeconds = 1e10;
  if (!entry.start || !status.seconds_left || saved.seconds_left > kFarthestSeconds) return;
  const bool running = entry.state == "RUNNING";
  if (!running && entry.state != "PENDING") return;
  // A running job has gone on since it last saved anything.
  const Index from = std::max(*entry.start, running ? saved.time : now);
  status.forecast_end = std::max<Index>(from + std::llround(saved.seconds_left), now);
  if (running) status.seconds_left = static_cast<double>(*status.forecast_end - now);
}

/// The parts of a site's check that did not pass, as far as its findings are in the folder.
std::string faults_found(const fs::path& folder) {
  const auto findings = nlohmann::json::parse(read_file(folder / kFindingsName), nullptr, false);
  std::vector<std::string> faults;
  for (const char* group : {"checks", "transports"}) {
    if (!findings.contains(group)) continue;
    for (const auto& [part, finding] : findings[group].items()) {
      if (!finding.contains("outcome")) continue;
      if (finding["outcome"] == "failed") faults.push_back(part + " failed");
      if (finding["outcome"] == "unfinished") faults.push_back(part + " did not finish");
    }
  }
  return fmt::to_string(fmt::join(faults, ", "));
}

JobStatus worker_status(const fs::path& folder, const Manifest& manifest, const Worker& worker,
                        const std::optional<std::vector<QueueEntry>>& queue, Index now) {
  JobStatus status{.folder = folder, .label = worker.label, .name = worker.name, .id = worker.id};
  status.cases = worker.cases.size();
  Saved saved;
  for (const std::size_t place : worker.cases) add_case(folder, manifest.cases[place], status, saved);
  status.progress = share(status.steps_done, status.steps);
  if (saved.forecast_seconds > 0) {
    status.progress = 1 - saved.seconds_left / saved.forecast_seconds;
    status.seconds_left = saved.seconds_left;
  }
  const QueueEntry* entry = queue ? entry_of(worker, *queue) : nullptr;
  if (status.finished_cases == status.cases) {
    status.state = "finished";
    status.progress = 1;
  } else if (entry != nullptr && !entry->has_ended()) {
    status.id = entry->id;
    status.state = lower_case(entry->state);
    status.detail = entry->reason;
    set_forecast_end(*entry, saved, now, status);
  } else if (!saved.gave_up.empty()) {
    status.state = "gave up";
    status.detail = saved.gave_up;
  } else {
    status.state = queue ? "stopped" : "unknown";
    status.detail = !queue ? "squeue does not answer" : entry != nullptr ? lower_case(entry->state) : "";
    if (std::string faults = manifest.kind == Kind::kCheck ? faults_found(folder) : ""; !faults.empty())
      status.detail = std::move(faults);
  }
  return status;
}

}  // namespace

Index generation_saved(const fs::path& checkpoint) {
  if (const auto header = io::peek_checkpoint(checkpoint)) return header->generation;
  for (const fs::path& path : {checkpoint, io::previous_checkpoint(checkpoint)}) {
    if (const auto mark = io::peek_workload_checkpoint(path)) return mark->steps;
  }
  return 0;
}

double share_saved(const fs::path& checkpoint, Index steps) { return share(steps_saved(checkpoint, steps), steps); }

std::optional<std::vector<QueueEntry>> queue_of(const fs::path& folder, const Manifest& manifest) {
  if (manifest.host.empty()) return ask_queue(manifest.job_names());
  std::vector<QueueEntry> queue;
  if (!is_held(folder)) return queue;
  for (const Worker& worker : manifest.workers)
    queue.push_back({.id = worker.id, .name = worker.name, .state = worker.id.empty() ? "PENDING" : "RUNNING"});
  return queue;
}

std::vector<JobStatus> status_of(const fs::path& folder, const Manifest& manifest,
                                 const std::optional<std::vector<QueueEntry>>& queue, Index now) {
  std::vector<JobStatus> jobs;
  jobs.reserve(manifest.workers.size());
  for (const Worker& worker : manifest.workers) jobs.push_back(worker_status(folder, manifest, worker, queue, now));
  return jobs;
}

std::string to_json(const std::vector<JobStatus>& jobs) {
  using Json = nlohmann::ordered_json;
  Json list = Json::array();
  for (const JobStatus& job : jobs) {
    list.push_back({{"folder", job.folder},
                    {"label", job.label},
                    {"job_name", job.name},
                    {"job_id", job.id},
                    {"state", job.state},
                    {"detail", job.detail},
                    {"cases", job.cases},
                    {"finished_cases", job.finished_cases},
                    {"steps", job.steps},
                    {"steps_done", job.steps_done},
                    {"progress", job.progress},
                    {"seconds_left", job.seconds_left ? Json(*job.seconds_left) : Json()},
                    {"forecast_end", job.forecast_end ? Json(*job.forecast_end) : Json()}});
  }
  return json_text(list);
}

Table table_of(const std::vector<JobStatus>& jobs) {
  Table table{{"folder", "work", "job", "state", "progress", "left", "forecast end"}};
  for (const JobStatus& job : jobs) {
    std::string progress = fmt::format("{:.0f}%", std::floor(100 * job.progress));
    if (job.cases > 1) progress += fmt::format(" ({} of {} cases)", job.finished_cases, job.cases);
    if (job.cases == 1 && job.steps > 0) progress += fmt::format(" ({} of {} steps)", job.steps_done, job.steps);
    table.push_back({job.folder, job.label, job.id.empty() ? "-" : job.id,
                     job.detail.empty() ? job.state : fmt::format("{} ({})", job.state, job.detail), progress,
                     job.seconds_left > 0 ? format_seconds(*job.seconds_left) : "-",
                     job.forecast_end ? local_time(*job.forecast_end) : "-"});
  }
  return table;
}

}  // namespace halocell::jobs
