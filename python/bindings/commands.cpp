// Binds the commands by their names. Each takes flags, so that a new option needs no new binding.
#include <halocell/halocell.hpp>

#include <algorithm>

#include "python/bindings/listener.hpp"

namespace halocell::python {
namespace {

using api::from_flags;

struct Request {
  api::Flags flags;
  /// Those of what a job runs.
  api::Flags passed_on;
  std::filesystem::path program;
  api::Context context;
};

struct Command {
  std::function<api::Options()> options;
  std::function<api::Report(const Request&)> call;
};

template <class Spec>
api::Options options() {
  static Spec defaults;
  return options_of(defaults);
}

template <class Spec>
Spec with_steps(const api::Flags& flags) {
  auto spec = from_flags<Spec>(flags);
  if (api::find_flag(spec.given, "steps") == nullptr)
    throw api::Error("--steps is missing: how many generations should run?", true, true);
  return spec;
}

api::Report submit(const Request& request) {
  auto job = from_flags<api::JobSpec>(request.flags);
  job.program = request.program;
  api::Reporter* reporter = request.context.reporter;
  const bool checks = api::is_on(job.given, "check");
  const bool calibrates = api::is_on(job.given, "calibrate");
  if (checks && calibrates) throw api::Error("--check and --calibrate each need a job of their own", true, true);
  if (checks) return api::submit_check(job, from_flags<api::CheckSpec>(request.passed_on), reporter);
  if (calibrates) return api::submit_calibration(job, from_flags<api::CalibrationSpec>(request.passed_on), reporter);
  return api::submit(job, with_steps<api::RunSpec>(request.passed_on), reporter);
}

api::Report submit_vlasov(const Request& request) {
  auto job = from_flags<api::JobSpec>(request.flags);
  job.program = request.program;
  return api::submit_vlasov(job, from_flags<api::VlasovSpec>(request.passed_on), request.context.reporter);
}

api::Report scaling(const Request& request) {
  auto study = from_flags<api::ScalingSpec>(request.flags);
  study.job.program = request.program;
  return api::submit_scaling(study, with_steps<api::RunSpec>(request.passed_on), request.context.reporter);
}

api::Report sweep(const Request& request) {
  auto spec = from_flags<api::SweepSpec>(request.flags);
  spec.job.program = request.program;
  const bool may_vary_steps = std::ranges::any_of(
      spec.vary, [](const std::string& list) { return list.starts_with("steps") || list.starts_with("config"); });
  const auto each = (may_vary_steps ? from_flags<api::RunSpec> : with_steps<api::RunSpec>)(request.passed_on);
  if (api::runs_here(spec)) return api::run_sweep(spec, each, request.context.reporter);
  return api::submit_sweep(spec, each, request.context.reporter);
}

api::Report tune(const Request& request) {
  auto spec = from_flags<api::TuningSpec>(request.flags);
  if (api::find_flag(spec.given, "steps") == nullptr) spec.run.problem.steps = 0;
  return api::tune(spec, request.context);
}

template <class Spec, class Result>
Command command(Result (*function)(const Spec&, const api::Context&), Spec (*read)(const api::Flags&) = from_flags) {
  return {options<Spec>, [=](const Request& request) { return function(read(request.flags), request.context); }};
}

template <class Spec>
Command command(api::Report (*function)(const Spec&)) {
  return {options<Spec>, [=](const Request& request) { return function(from_flags<Spec>(request.flags)); }};
}

api::Report gather(const api::GatherSpec& spec, const api::Context& context) {
  return api::gather(spec, context.reporter);
}

const std::map<std::string, Command>& commands() {
  static const std::map<std::string, Command> all{
      {"run", command(api::run, with_steps<api::RunSpec>)},
      {"predict", command(api::predict, with_steps<api::PredictionSpec>)},
      {"calibrate", command(api::calibrate)},
      {"validate", command(api::validate)},
      {"check", command(api::check)},
      {"bench", command(api::benchmark)},
      {"gather", command(python::gather)},
      {"status", command(api::status)},
      {"rules", command(api::describe_rules)},
      {"tune", {options<api::TuningSpec>, tune}},
      {"submit", {options<api::JobSpec>, submit}},
      {"scaling", {options<api::ScalingSpec>, scaling}},
      {"sweep", {options<api::SweepSpec>, sweep}},
      {"vlasov", command(api::vlasov)},
      {"predict vlasov", command(api::predict_vlasov)},
      {"tune vlasov", command(api::tune_vlasov)},
      {"submit vlasov", {options<api::JobSpec>, submit_vlasov}},
      {"divide", command(api::divide)},
      {"predict divide", command(api::predict_divide)},
      {"tune divide", command(api::tune_divide)},
      {"elements", command(api::elements)},
      {"predict elements", command(api::predict_elements)},
      {"tune elements", command(api::tune_elements)},
      {"info",
       {[] { return api::Options{api::general_options()}; },
        [](const Request& /*request*/) { return api::describe_installation(); }}}};
  return all;
}

}  // namespace

void bind_commands(nb::module_& module) {
  using api::Option;
  nb::class_<Option>(module, "Option")
      .def_ro("name", &Option::name)
      .def_ro("value", &Option::value)
      .def_ro("help", &Option::help)
      .def_prop_ro("is_repeatable", [](const Option& option) { return option.is(Option::kRepeatable); })
      .def_prop_ro("is_written", [](const Option& option) { return option.is(Option::kWritten); });
  nb::class_<api::Report>(module, "Report")
      .def_prop_ro("text", [](const api::Report& report) { return readable(report.text); })
      .def_prop_ro("json", [](const api::Report& report) { return readable(report.json); })
      .def_prop_ro("failure", [](const api::Report& report) { return readable(report.failure.value_or("")); });

  module.def("options", [](const std::string& name) {
    std::vector<Option> all;
    for (const api::OptionGroup& group : commands().at(name).options())
      all.insert(all.end(), group.options.begin(), group.options.end());
    return all;
  });
  module.def("call", [](const std::string& name, const PythonFlags& flags, const PythonFlags& passed_on,
                        const nb::bytes& program, const api::Communicator& ranks, Listener& listener) {
    const Request request{flags_of(flags), flags_of(passed_on), text_of(program), {ranks, &listener}};
    const nb::gil_scoped_release released;
    return commands().at(name).call(request);
  });
}

}  // namespace halocell::python
