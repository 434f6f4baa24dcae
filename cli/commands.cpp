#include "cli/commands.hpp"

#include <algorithm>

#include "cli/examples.hpp"

namespace halocell::cli {
namespace {

using api::Context;
using api::Flags;
using api::from_flags;

struct InfoSpec {
  Flags given;
};
api::Options options_of(InfoSpec& /*spec*/) { return {api::general_options()}; }

template <class Spec>
api::Options options() {
  static Spec defaults;
  return options_of(defaults);
}

/// For what one process does.
Task on_root(const Flags& given, const std::function<Result(api::Reporter*)>& work) {
  return {
      .work = [work](const Context& context) { return work(context.reporter); }, .flags = given, .is_solitary = true};
}

void require_steps(const Flags& given) {
  if (api::find_flag(given, "steps") == nullptr)
    throw bad_input("--steps N is missing: how many generations should run? (--help has examples)");
}

template <class Spec>
Spec passed_spec(const Arguments& passed_on) {
  const Flags flags = parse_flags(options<Spec>(), passed_on);
  if (api::find_flag(flags, "help") != nullptr) throw bad_input("--help goes before the --");
  return from_flags<Spec>(flags);
}

api::RunSpec passed_run(const Arguments& passed_on) {
  if (passed_on.empty())
    throw bad_input("the run's own flags are missing: they follow --, as in '-- --size 64x64 --soup 0.5 --steps 9'");
  auto spec = passed_spec<api::RunSpec>(passed_on);
  require_steps(spec.given);
  return spec;
}

/// Jobs start this very program.
constexpr const char* kThisProgram = "/proc/self/exe";

/// For a spec with a layout and checkpoints.
template <class Spec, class Outcome>
Task stepping(const Spec& spec, Outcome (*carry_out)(const Spec&, const Context&)) {
  return {.work = [=](const Context& context) { return Result(carry_out(spec, context), kStoppedEarly); },
          .flags = spec.given,
          .exchanges = true,
          .needs_mpi = spec.layout.transport == api::Transport::kMpi,
          .has_checkpoints = !spec.outputs.checkpoint.path.empty(),
          .stall_seconds = spec.layout.stall_seconds};
}

Task run(const Flags& flags, const Arguments& /*passed_on*/) {
  const auto spec = from_flags<api::RunSpec>(flags);
  require_steps(spec.given);
  return stepping(spec, api::run);
}

Task vlasov(const Flags& flags, const Arguments& /*passed_on*/) {
  return stepping(from_flags<api::VlasovSpec>(flags), api::vlasov);
}

/// For a workload that takes no steps, and so has no checkpoints.
template <class Spec, class Outcome>
Task in_one_go(const Spec& spec, Outcome (*carry_out)(const Spec&, const Context&)) {
  return {.work = [=](const Context& context) -> api::Report { return carry_out(spec, context); },
          .flags = spec.given,
          .stall_seconds = spec.layout.stall_seconds};
}

Task divide(const Flags& flags, const Arguments& /*passed_on*/) {
  auto spec = from_flags<api::DivisionSpec>(flags);
  spec.keeps_quotients = false;
  return in_one_go(spec, api::divide);
}

Task elements(const Flags& flags, const Arguments& /*passed_on*/) {
  return in_one_go(from_flags<api::ElementsSpec>(flags), api::elements);
}

template <class Spec, auto Predict>
Task predict_workload(const Flags& flags, const Arguments& /*passed_on*/) {
  const auto spec = from_flags<Spec>(flags);
  return on_root(spec.given,
                 [=](api::Reporter* reporter) -> api::Report { return Predict(spec, {.reporter = reporter}); });
}

template <class Spec, auto Tune>
Task tune_workload(const Flags& flags, const Arguments& /*passed_on*/) {
  const auto spec = from_flags<Spec>(flags);
  return {[=](const Context& context) { return Tune(spec, context); }, spec.given};
}

Task calibrate(const Flags& flags, const Arguments& /*passed_on*/) {
  const auto spec = from_flags<api::CalibrationSpec>(flags);
  if (!spec.output && !api::is_on(spec.given, "json"))
    throw bad_input("--output FILE is missing: where should the profile go?");
  return {.work = [=](const Context& context) { return api::calibrate(spec, context); },
          .flags = spec.given,
          .exchanges = true,
          .must_join = true,
          .stall_seconds = spec.stall_seconds};
}

Task predict(const Flags& flags, const Arguments& /*passed_on*/) {
  const auto spec = from_flags<api::PredictionSpec>(flags);
  require_steps(spec.given);
  return {.work = [=](const Context& context) -> api::Report { return api::predict(spec, context); },
          .flags = spec.given,
          .needs_mpi = spec.probe&& spec.run.layout.transport == api::Transport::kMpi,
          .is_solitary = !spec.probe};
}

Task validate(const Flags& flags, const Arguments& /*passed_on*/) {
  const auto spec = from_flags<api::ValidationSpec>(flags);
  return {.work = [=](const Context& context) { return api::validate(spec, context); },
          .flags = spec.given,
          .exchanges = true,
          .is_solitary = !spec.records.empty(),
          .stall_seconds = spec.stall_seconds};
}

Task submit(const Flags& flags, const Arguments& passed_on) {
  auto job = from_flags<api::JobSpec>(flags);
  job.program = kThisProgram;
  return on_root(job.given, [=](api::Reporter* reporter) {
    if (!passed_on.empty() && passed_on.front() == "vlasov")
      return api::submit_vlasov(job, passed_spec<api::VlasovSpec>({passed_on.begin() + 1, passed_on.end()}), reporter);
    if (api::is_on(job.given, "check")) {
      if (api::is_on(job.given, "calibrate")) throw bad_input("--check and --calibrate each need a job of their own");
      return api::submit_check(job, passed_spec<api::CheckSpec>(passed_on), reporter);
    }
    return api::is_on(job.given, "calibrate")
               ? api::submit_calibration(job, passed_spec<api::CalibrationSpec>(passed_on), reporter)
               : api::submit(job, passed_run(passed_on), reporter);
  });
}

Task scaling(const Flags& flags, const Arguments& passed_on) {
  auto study = from_flags<api::ScalingSpec>(flags);
  study.job.program = kThisProgram;
  return on_root(study.given,
                 [=](api::Reporter* reporter) { return api::submit_scaling(study, passed_run(passed_on), reporter); });
}

Task sweep(const Flags& flags, const Arguments& passed_on) {
  auto spec = from_flags<api::SweepSpec>(flags);
  spec.job.program = kThisProgram;
  const auto may_give_steps = [](const std::string& list) {
    return list.starts_with("steps") || list.starts_with("config");
  };
  const bool is_here = api::runs_here(spec);
  Task task = on_root(spec.given, [=](api::Reporter* reporter) -> Result {
    const api::RunSpec each =
        std::ranges::any_of(spec.vary, may_give_steps) ? passed_spec<api::RunSpec>(passed_on) : passed_run(passed_on);
    if (!is_here) return api::submit_sweep(spec, each, reporter);
    const api::SweepResult result = api::run_sweep(spec, each, reporter);
    if (result.stopped) return {result, kStoppedEarly};
    return {result, std::ranges::all_of(result.failed, &api::FailedCase::is_bad_input) ? kBadInput : kFailed};
  });
  task.has_checkpoints = is_here;
  return task;
}

Task status(const Flags& flags, const Arguments& /*passed_on*/) {
  const auto spec = from_flags<api::StatusSpec>(flags);
  return on_root(spec.given, [=](api::Reporter* /*reporter*/) { return api::status(spec); });
}

Task gather(const Flags& flags, const Arguments& /*passed_on*/) {
  const auto spec = from_flags<api::GatherSpec>(flags);
  return on_root(spec.given, [=](api::Reporter* reporter) { return api::gather(spec, reporter); });
}

Task check(const Flags& flags, const Arguments& /*passed_on*/) {
  constexpr double kStallSeconds = 45;
  auto spec = from_flags<api::CheckSpec>(flags);
  spec.output = spec.output.value_or("halocell-check.json");
  spec.layout.stall_seconds = spec.layout.stall_seconds.value_or(kStallSeconds);
  return {.work = [=](const Context& context) { return api::check(spec, context); },
          .flags = spec.given,
          .exchanges = true,
          .needs_mpi = spec.layout.transport == api::Transport::kMpi,
          .must_join = true,
          .stall_seconds = spec.layout.stall_seconds};
}

Task rules(const Flags& flags, const Arguments& /*passed_on*/) {
  const auto spec = from_flags<api::RulesSpec>(flags);
  return on_root(spec.given, [=](api::Reporter* /*reporter*/) { return api::describe_rules(spec); });
}

Task tune(const Flags& flags, const Arguments& /*passed_on*/) {
  auto spec = from_flags<api::TuningSpec>(flags);
  if (api::find_flag(spec.given, "steps") == nullptr) spec.run.problem.steps = 0;
  return {[=](const Context& context) { return api::tune(spec, context); }, spec.given};
}

Task bench(const Flags& flags, const Arguments& /*passed_on*/) {
  const auto spec = from_flags<api::BenchmarkSpec>(flags);
  return {[=](const Context& context) { return api::benchmark(spec, context); }, spec.given};
}

Task info(const Flags& flags, const Arguments& /*passed_on*/) {
  return on_root(from_flags<InfoSpec>(flags).given,
                 [](api::Reporter* /*reporter*/) { return api::describe_installation(); });
}

}  // namespace

std::vector<Command> commands() {
  return {
      {"run", "Run a cellular automaton on a GPU, on CPUs or across MPI ranks.", kRunExamples, options<api::RunSpec>,
       run},
      {"calibrate", "Measure this machine and its links, and save a profile to forecast from.", kCalibrateExamples,
       options<api::CalibrationSpec>, calibrate},
      {"predict", "Forecast a run's time and memory on any number of devices, without running it.", kPredictExamples,
       options<api::PredictionSpec>, predict},
      {"validate", "Hold a profile's forecasts against saved records, or against a sweep of runs.", kValidateExamples,
       options<api::ValidationSpec>, validate},
      {"submit", "Queue a run under Slurm, sized by the model, that resumes until it is done.", kSubmitExamples,
       options<api::JobSpec>, submit, true},
      {"scaling", "Queue a scaling study, and a report of forecast against measurement.", kScalingExamples,
       options<api::ScalingSpec>, scaling, true},
      {"sweep", "Do a run for each combination of values, under Slurm or here, and gather one CSV file.",
       kSweepExamples, options<api::SweepSpec>, sweep, true},
      {"status", "Show the state, progress and forecast end of submitted jobs.", kStatusExamples,
       options<api::StatusSpec>, status},
      {"gather", "Collect the records of a sweep into one CSV file.", kGatherExamples, options<api::GatherSpec>,
       gather},
      {"check", "Test a site: its devices, each transport, graphs and a checkpoint. Say what to set.", kCheckExamples,
       options<api::CheckSpec>, check},
      {"rules", "List the rules that have a name, or show what a rule compiles to.", kRulesExamples,
       options<api::RulesSpec>, rules},
      {"tune", "Find the fastest kernel config for a rule and size on this device, and remember it.", kTuneExamples,
       options<api::TuningSpec>, tune},
      {"bench", "Measure the table of speeds, and the device's ceilings.", kBenchExamples, options<api::BenchmarkSpec>,
       bench},
      {"info", "Show the version, devices, libraries, compiler and cache, and what is missing.", kInfoExamples,
       options<InfoSpec>, info},
      {"vlasov", "Evolve a star cluster in general relativity, and see whether it collapses.", kVlasovExamples,
       options<api::VlasovSpec>, vlasov},
      {"divide", "Divide long integers by one word, exactly: a large batch, or one huge number.", kDivideExamples,
       options<api::DivisionSpec>, divide},
      {"elements", "Assemble the sparse matrix and load of finite elements, on a mesh of tetrahedra and prisms.",
       kElementsExamples, options<api::ElementsSpec>, elements},
  };
}

std::vector<Command> workload_commands() {
  return {
      {"predict vlasov", "Forecast a star cluster's run on any number of devices, without running it.",
       kPredictVlasovExamples, options<api::VlasovPredictionSpec>,
       predict_workload<api::VlasovPredictionSpec, api::predict_vlasov>},
      {"tune vlasov", "Find the fastest kernel config for star clusters on this device, and time it for forecasts.",
       kTuneVlasovExamples, options<api::VlasovTuningSpec>, tune_workload<api::VlasovTuningSpec, api::tune_vlasov>},
      {"predict divide", "Forecast a division on any number of devices, without doing it.", kPredictDivideExamples,
       options<api::DivisionPredictionSpec>, predict_workload<api::DivisionPredictionSpec, api::predict_divide>},
      {"tune divide", "Find the fastest kernel configs for division on this device, and time them for forecasts.",
       kTuneDivideExamples, options<api::DivisionTuningSpec>, tune_workload<api::DivisionTuningSpec, api::tune_divide>},
      {"predict elements", "Forecast an assembly of finite elements on any number of devices, without doing it.",
       kPredictElementsExamples, options<api::ElementsPredictionSpec>,
       predict_workload<api::ElementsPredictionSpec, api::predict_elements>},
      {"tune elements", "Find the fastest kernel configs for finite elements on this device, and time them.",
       kTuneElementsExamples, options<api::ElementsTuningSpec>,
       tune_workload<api::ElementsTuningSpec, api::tune_elements>},
  };
}

}  // namespace halocell::cli
