#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/options/device_options.hpp"
#include "cli/options/machine_options.hpp"
#include "cli/options/report_options.hpp"
#include "cli/options/rule_options.hpp"
#include "measure/validation_records.hpp"
#include "measure/validation_sweep.hpp"
#include "report/report.hpp"
#include "report/result_data.hpp"
#include "report/tables.hpp"

namespace halocell::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kValidateExamples = R"(  Against a sweep of its own, here and now:
    halocell validate --machine machine.json --report model.html
  The same on 1, 2, 4 and 8 ranks:
    mpirun -n 8 halocell validate --machine machine.json
  Against saved records, failing if the median error is over 10%:
    halocell validate --machine machine.json --max-error 0.1 runs/*.json
)";

OptionGroups validate_options() {
  return {{"Evidence",
           {{"record", "FILE", "A record, or a folder of them. Plain arguments are records too.", true, true},
            {"max-error", "FRACTION", "Exit with 1 if the median error of stepping is over this. Default: 0.25."}}},
          {"Without records, a sweep",
           {{"cases", "N", "Each is the median of three short runs. Default: 40."},
            {"seed", "N", "Picks their sizes and layouts. Default: 1."},
            {"rule", "RULE", "Repeatable. Default: four well-known rules.", true},
            rule_dir_option(),
            parameter_option(),
            {"save", "FOLDER", "Keep their records here."},
            backend_option(),
            stall_option()}},
          machine_options(),
          report_options(),
          general_options()};
}

SweepRequest read_sweep(const Settings& settings) {
  SweepRequest request;
  request.count = settings.integer("cases", 1, 10'000).value_or(request.count);
  request.seed = settings.unsigned_integer("seed").value_or(request.seed);
  request.rules = read_rules(settings);
  for (const char* name : {"cases", "seed", "rule", "rule-dir", "param", "save"}) {
    if (settings.is_flag(name) && settings.has("record"))
      throw InputError("--{} is for a sweep, and records were given instead", name);
  }
  return request;
}

std::vector<model::Case> cases_of(const model::Machine& machine, const std::vector<Record>& records) {
  std::vector<model::Case> cases;
  cases.reserve(records.size());
  for (const Record& record : records) cases.push_back(model::compare(machine, record, ""));
  return cases;
}

void validate(const Settings& settings, const World& world, const Stopwatch& /*started*/) {
  GeneralSettings general;
  model::Machine machine;
  SweepRequest sweep;
  double max_error = 0;
  std::vector<fs::path> files;
  world.agree([&] {
    general = read_general(settings);
    machine = require_machine(settings);
    sweep = read_sweep(settings);
    max_error = read_max_error(settings).value_or(0.25);
    if (!world.is_root()) return;
    files = record_files(settings.paths("record"));
    check_reports(settings, with_rule_files(files, sweep.rules));
    if (settings.has("save") && files.empty()) prepare_record_folder(settings.get("save")->text);
  });

  Console console(voice_for(world, general.quiet));
  const std::vector<Record> records =
      settings.has("record") ? std::vector<Record>{} : run_sweep(machine, sweep, world, console);
  world.on_root([&] {
    if (settings.has("save") && files.empty()) files = save_records(settings.get("save")->text, records);
    const model::Validation validation(files.empty() ? cases_of(machine, records) : read_cases(machine, files));
    write_reports(settings, model::validation_report(machine, validation), to_csv(validation));
    print_result(general.json ? to_json(validation)
                              : fmt::format("{}\n{}{}\n", aligned(table_of(validation.cases)),
                                            aligned(summary_of(validation)), remark_on(validation)));
    if (validation.step.median > max_error) {
      throw Failure("the median error is {:.1f}%, past the {:.3g}% that --max-error allows",
                    100 * validation.step.median, 100 * max_error);
    }
  });
}

}  // namespace

Command validate_command() {
  return {"validate", "Hold a profile's forecasts against saved records, or against a sweep of runs.",
          kValidateExamples, validate_options(), validate};
}

}  // namespace halocell::cli
