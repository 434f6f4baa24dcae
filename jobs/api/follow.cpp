// status() and gather(): what has come of submitted jobs.
#include <halocell/jobs.hpp>
#include <nlohmann/json.hpp>

#include <ctime>

#include "base/atomic_file.hpp"
#include "base/file_kind.hpp"
#include "base/json_text.hpp"
#include "base/text.hpp"
#include "io/checkpoint/checkpoint_file.hpp"
#include "jobs/campaign/gather.hpp"
#include "jobs/status.hpp"
#include "simulation/api/translation.hpp"

namespace halocell::api {

Options options_of(StatusSpec& spec) {
  return {{"Status",
           {row({"job-dir", "DIR", "A job folder. Plain arguments are too. Default: this one.", Option::kPositional},
                spec.job_dirs, file_name()),
            row({"checkpoint", "FILE", "Print only this checkpoint's generation, or 0 if there is none."},
                spec.checkpoint, file_name())}},
          general_options()};
}

Report status(const StatusSpec& spec) {
  return translating_errors(1, [&]() -> Report {
    if (spec.checkpoint) {
      if (!spec.job_dirs.empty()) throw InputError("give --checkpoint or job folders, not both");
      const std::string generation =
          fmt::format("{}\n", io::peek_checkpoint(*spec.checkpoint).value_or(io::CheckpointHeader{}).generation);
      return {generation, generation};
    }
    std::vector<jobs::JobStatus> all;
    for (const std::filesystem::path& folder :
         spec.job_dirs.empty() ? std::vector<std::filesystem::path>{"."} : spec.job_dirs) {
      const jobs::Manifest manifest = jobs::read_manifest(folder);
      std::ranges::copy(jobs::status_of(folder, manifest, jobs::queue_of(folder, manifest), std::time(nullptr)),
                        std::back_inserter(all));
    }
    return {aligned(table_of(all)), jobs::to_json(all)};
  });
}

Options options_of(GatherSpec& spec) {
  return {
      {"Gathering",
       {row({"job-dir", "DIR", "The sweep's folder, also as a plain argument. Default: this one.", Option::kPositional},
            spec.job_dir, file_name()),
        row({"record", "FILE", "A run's record, instead of a sweep's folder. Repeatable."}, spec.records, file_name()),
        row({"csv", "FILE", "Default: results.csv in that folder."}, spec.csv, file_name())}},
      general_options()};
}

Report gather(const GatherSpec& spec, Reporter* reporter) {
  return translating_errors(1, [&] {
    const std::filesystem::path folder = spec.job_dir.value_or(".");
    const std::string csv = spec.csv.value_or(folder / jobs::kResultsName);
    if (!spec.records.empty() && spec.job_dir) throw InputError("give a sweep's folder or --record, not both");
    const jobs::Gathered gathered = spec.records.empty() ? jobs::gather(folder) : jobs::gather_records(spec.records);
    check_spares(csv, gathered.sources);
    check_spares(csv, existing(spec.given, {"config"}));
    check_extension(csv, ".csv");
    write_file(csv, gathered.csv);
    if (gathered.finished < gathered.cases)
      or_silence(reporter).warning(counted(static_cast<Index>(gathered.cases - gathered.finished), "unfinished case") +
                                   " left out");
    const nlohmann::ordered_json json{{"csv", csv}, {"cases", gathered.cases}, {"finished_cases", gathered.finished}};
    return Report{fmt::format("{} has {} of {} cases\n", csv, gathered.finished, gathered.cases), json_text(json)};
  });
}

}  // namespace halocell::api
