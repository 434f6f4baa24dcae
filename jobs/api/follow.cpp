// status() and gather(): what has come of submitted jobs.
#include <halocell/jobs.hpp>
#include <nlohmann/json.hpp>

#include <ctime>

#include "base/atomic_file.hpp"
#include "base/file_kind.hpp"
#include "base/json_text.hpp"
#include "base/text.hpp"
#include "jobs/campaign/gather.hpp"
#include "jobs/status.hpp"
#include "simulation/api/translation.hpp"
#include "simulation/observers/means_files.hpp"
#include "simulation/options/means_options.hpp"

namespace halocell::api {
namespace {

/// Seeds may be the most numerous of a sweep's values, but nobody plots against them unasked.
Estimates with_plots_axis(Estimates request, std::vector<report::MeansRow> rows) {
  if (!request.plot || !request.against.empty()) return request;
  for (report::MeansRow& row : rows)
    std::erase_if(row.settings, [](const auto& setting) { return setting.first == "seed"; });
  request.against = report::chosen_axis(rows, "");
  return request;
}

}  // namespace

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
      const std::string generation = fmt::format("{}\n", jobs::generation_saved(*spec.checkpoint));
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
      {"Means", means_options(spec.means)},
      general_options()};
}

Report gather(const GatherSpec& spec, Reporter* reporter) {
  return translating_errors(1, [&] {
    const std::filesystem::path folder = spec.job_dir.value_or(".");
    const std::string csv = spec.csv.value_or(folder / jobs::kResultsName);
    if (!spec.records.empty() && spec.job_dir) throw InputError("give a sweep's folder or --record, not both");
    const bool with_means = simulation::wants_means_files(spec.means);
    const jobs::Gathered gathered =
        spec.records.empty() ? jobs::gather(folder, with_means) : jobs::gather_records(spec.records, with_means);
    for (const auto& path : {std::optional<std::filesystem::path>(csv), spec.means.table, spec.means.plot}) {
      if (!path) continue;
      check_spares(*path, gathered.sources);
      check_spares(*path, existing(spec.given, {"config"}));
    }
    check_extension(csv, ".csv");
    const auto real_path = [](const std::filesystem::path& path) { return weakly_canonical(absolute(path)); };
    if (spec.means.table && real_path(*spec.means.table) == real_path(csv))
      throw InputError("{} is named as an output twice", csv);
    simulation::write_means_files(with_plots_axis(spec.means, gathered.means), gathered.means);
    write_file(csv, gathered.csv);
    if (gathered.finished < gathered.cases)
      or_silence(reporter).warning(counted(static_cast<Index>(gathered.cases - gathered.finished), "unfinished case") +
                                   " left out");
    const nlohmann::ordered_json json{{"csv", csv}, {"cases", gathered.cases}, {"finished_cases", gathered.finished}};
    return Report{fmt::format("{} has {} of {} cases\n", csv, gathered.finished, gathered.cases), json_text(json)};
  });
}

}  // namespace halocell::api
