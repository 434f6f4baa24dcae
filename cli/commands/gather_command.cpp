#include <nlohmann/json.hpp>

#include "base/atomic_file.hpp"
#include "base/file_kind.hpp"
#include "base/json_text.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "jobs/campaign/gather.hpp"

namespace halocell::cli {
namespace {

constexpr std::string_view kGatherExamples = R"(  What a sweep has so far, without waiting for its own last job:
    halocell gather soups --csv so-far.csv
  Runs that no sweep made:
    halocell gather --record small.json --record large.json --csv both.csv
)";

void gather(const Settings& settings, const World& world, const Stopwatch& /*started*/) {
  world.on_root([&] {
    const GeneralSettings general = read_general(settings);
    const std::filesystem::path folder = settings.get("job-dir").value_or(Sourced{"."}).text;
    const std::string csv = settings.get("csv").value_or(Sourced{folder / jobs::kResultsName}).text;
    const std::vector<std::filesystem::path> records = settings.paths("record");
    if (!records.empty() && settings.has("job-dir")) throw InputError("give a sweep's folder or --record, not both");
    const jobs::Gathered gathered = records.empty() ? jobs::gather(folder) : jobs::gather_records(records);
    check_spares(csv, gathered.sources);
    check_spares(csv, settings.existing({"config"}));
    check_extension(csv, ".csv");
    write_file(csv, gathered.csv);
    if (gathered.finished < gathered.cases) {
      Console(voice_for(world, general.quiet))
          .warning(counted(static_cast<Index>(gathered.cases - gathered.finished), "unfinished case") + " left out");
    }
    const nlohmann::ordered_json json{{"csv", csv}, {"cases", gathered.cases}, {"finished_cases", gathered.finished}};
    print_result(general.json ? json_text(json)
                              : fmt::format("{} has {} of {} cases\n", csv, gathered.finished, gathered.cases));
  });
}

}  // namespace

Command gather_command() {
  const OptionGroup own{
      "Gathering",
      {{"job-dir", "DIR", "The sweep's folder, also as a plain argument. Default: this one.", false, true},
       {"record", "FILE", "A run's record, instead of a sweep's folder. Repeatable.", true},
       {"csv", "FILE", "Default: results.csv in that folder."}}};
  return {"gather",        "Collect the records of a sweep into one CSV file.",
          kGatherExamples, {own, general_options()},
          gather,          false};
}

}  // namespace halocell::cli
