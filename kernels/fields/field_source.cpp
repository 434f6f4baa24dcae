#include "kernels/fields/field_source.hpp"

#include <algorithm>
#include <cctype>

#include "base/error.hpp"
#include "kernels/fields/field_stepper.hpp"

namespace halocell {
namespace {

std::string declarations(const FieldProgram& program) {
  std::string text = "#define HALOCELL_FIELDS";
  for (std::size_t i = 0; i < program.fields.size(); ++i) {
    const Field& field = program.fields[i];
    const std::string head =
        fmt::format("{}, {}, {}, {}", field.type.name(), field.name, i, words_before(program.fields, i));
    text += field.length > 0 ? fmt::format(" HALOCELL_ARRAY({}, {})", head, field.length)
                             : fmt::format(" HALOCELL_SCALAR({})", head);
  }
  text += "\n#define HALOCELL_PARAMETERS";
  for (std::size_t i = 0; i < program.parameters.size(); ++i) {
    text += fmt::format(" HALOCELL_PARAMETER({}, {}, {})", program.parameters[i].type.name(),
                        program.parameters[i].name, i);
  }
  text += "\n#define HALOCELL_PHASES";
  for (std::size_t i = 0; i < program.phases.size(); ++i) {
    text += fmt::format(" HALOCELL_PHASE({}, {}, {})", program.phases[i].name, i, program.phases[i].radius);
  }
  text += "\n#define HALOCELL_OBSERVABLES";
  for (std::size_t i = 0; i < program.observables.size(); ++i) {
    text += fmt::format(" HALOCELL_OBSERVABLE({}, {})", program.observables[i].name, i);
  }
  return text + fmt::format(
                    "\n#define HALOCELL_FIRST_FIELD {}\n#define HALOCELL_HAS_START {:d}\n"
                    "#define HALOCELL_HAS_FROM_STATE {:d}\n#define HALOCELL_HAS_PICTURE {:d}\n",
                    program.fields.front().name, program.has_start, program.has_from_state, program.has_picture);
}

std::string constants(const Plan& plan, const FieldProgram& program, int generations) {
  const auto dead = [&](int axis) {
    return axis < program.dimensions && plan.problem().boundaries[axis] == Boundary::kDead;
  };
  // A host's shape is all in its arguments, so that one binary serves any.
  const KernelShape shape = plan.device().kind == DeviceKind::kCuda ? plan.shape() : KernelShape{};
  return fmt::format(
      "namespace halocell::kernel {{\n"
      "constexpr int kDimensions = {}, kRadius = {}, kPlanes = {}, kParameters = {}, kObservables = {};\n"
      "constexpr int kPhases = {}, kGenerations = {}, kWords = {}, kRows = {}, kWidth = {};\n"
      "constexpr bool kDeadX = {}, kDeadY = {}, kDeadZ = {};\n}}\n",
      program.dimensions, program.radius, words_before(program.fields), program.parameters.size(),
      program.observables.size(), program.phases.size(), generations, generations > 1 ? shape.interleave : 1,
      shape.rows, shape.width, dead(kX), dead(kY), dead(kZ));
}

/// What the compiler's messages call the rule's file.
std::string shown_name(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char c) { return c == '"' || c == '\\' || c == '?' || std::iscntrl(c) != 0; }, '_');
  return name;
}

}  // namespace

SourceFiles field_files(const Plan& plan, int generations) {
  const FieldRule& rule = *plan.fields();
  rule.check_may_run();
  SourceFiles files = template_files();
  files["kernels/generated_fields.hpp"] = declarations(rule.program()) + "#define HALOCELL_FUSED_ENTRY " +
                                          fused_field_entry(generations) + "\n" +
                                          constants(plan, rule.program(), generations);
  files["kernels/generated_include.hpp"] =
      fmt::format("#line 1 \"{}\"\n{}\n", shown_name(rule.name()), rule.program().code);
  return files;
}

}  // namespace halocell
