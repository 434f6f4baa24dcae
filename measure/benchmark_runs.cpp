#include "measure/benchmark_runs.hpp"

#include "rules/cpp/program_reader.hpp"

namespace halocell::examples {
/// The files of examples/rules by path, as embedded when halocell was built.
std::map<std::string, std::string> example_files();
}  // namespace halocell::examples

namespace halocell::measure {

RulePointer example_rule(const std::string& name, const Parameters& parameters) {
  const auto program = std::make_shared<FieldProgram>(
      rules::read_field_program(examples::example_files().at("examples/rules/" + name), name));
  return std::make_shared<FieldRule>(name, program, parameters, FieldRule::Origin::kBuiltIn);
}

Record run_silently(const simulation::Setup& setup, simulation::RunOptions options) {
  options.started = {};
  Reporter silent;
  return simulation::run(setup, options, comm::World(), silent);
}

}  // namespace halocell::measure
