// The files that set a C++ rule into the fields template.
#include <algorithm>
#include <cctype>

#include "base/error.hpp"
#include "base/text.hpp"
#include "kernels/common/arguments.hpp"
#include "kernels/common/templates.hpp"
#include "kernels/fields/convolution_source.hpp"
#include "kernels/fields/field_stepper.hpp"

namespace halocell::kernels {
namespace {

/// Null if every phase is synchronous.
const FieldProgram::Phase* phase_with_scheme(const FieldProgram& program) {
  const auto found =
      std::ranges::find_if(program.phases, [](const auto& phase) { return phase.scheme.kind != Scheme::kSynchronous; });
  return found != program.phases.end() ? &*found : nullptr;
}

/// A GPU takes twenty instructions to divide by a whole number that is not a constant.
std::string parameter_value(const Plan& plan, std::size_t index) {
  const FieldRule& rule = *plan.fields();
  const bool is_constant = plan.device().kind == DeviceKind::kCuda && !plan.problem().replicas &&
                           plan.problem().schedules.empty() && plan.storage().bit_planes == 0 &&
                           rule.program().parameters[index].type.kind != FieldType::kReal;
  return is_constant ? fmt::format("{:a}", rule.parameters()[index].value) : fmt::format("values[{}]", index);
}

std::string declarations(const Plan& plan) {
  const FieldProgram& program = plan.fields()->program();
  const bool in_bits = !plan.format().whole_words;
  std::string text = "#define HALOCELL_FIELDS";
  for (std::size_t i = 0; i < program.fields.size(); ++i) {
    const Field& field = program.fields[i];
    const std::string head = fmt::format("{}, {}, {}, {}", field.type.name(), field.name, i,
                                         (in_bits ? planes_before : words_before)(program.fields, i));
    text += field.length > 0 ? fmt::format(" HALOCELL_ARRAY({}, {})", head, field.length)
                             : fmt::format(" HALOCELL_SCALAR({})", head);
  }
  text +=
      fmt::format("\n#define HALOCELL_READS_REPLICA {:d}\n#define HALOCELL_HAS_LAYERS {:d}\n#define HALOCELL_LAYERS",
                  program.reads_replica, !program.layers.empty());
  for (int i = 0, bytes = 0; i < std::ssize(program.layers); bytes += program.layers[i++].bytes()) {
    text += fmt::format(" HALOCELL_LAYER({}, {}, {}, {})", program.layers[i].type.name(), program.layers[i].name,
                        program.fields.size() + i, bytes);
  }
  text += "\n#define HALOCELL_PARAMETERS";
  for (std::size_t i = 0; i < program.parameters.size(); ++i) {
    text += fmt::format(" HALOCELL_PARAMETER({}, {}, {})", program.parameters[i].type.name(),
                        program.parameters[i].name, parameter_value(plan, i));
  }
  text += "\n#define HALOCELL_PHASES";
  for (std::size_t i = 0; i < program.phases.size(); ++i) {
    text += fmt::format(" HALOCELL_PHASE({}, {}, {})", program.phases[i].name, i, program.phases[i].radius);
  }
  text += "\n#define HALOCELL_OBSERVABLES";
  for (std::size_t i = 0; i < program.observables.size(); ++i) {
    text += fmt::format(" HALOCELL_OBSERVABLE({}, {})", program.observables[i].name, i);
  }
  const FieldProgram::Phase* special = phase_with_scheme(program);
  text += fmt::format("\n#define HALOCELL_HAS_SCHEME {:d}\n#define HALOCELL_HAS_BLOCKS {:d}", special != nullptr,
                      special != nullptr && special->scheme.kind == Scheme::kMargolus);
  return text + fmt::format(
                    "\n#define HALOCELL_FIRST_FIELD {}\n#define HALOCELL_HAS_START {:d}\n"
                    "#define HALOCELL_HAS_FROM_STATE {:d}\n#define HALOCELL_HAS_PICTURE {:d}\n#define "
                    "HALOCELL_HAS_COLOUR {:d}\n",
                    program.fields.front().name, program.has_start, program.has_from_state, program.has_picture,
                    program.has_colour);
}

/// Two cells of a column differ in their parity, unless an odd torus joins them.
std::string due_parities(const Plan& plan) {
  const Problem& problem = plan.problem();
  const bool pairs_up = plan.device().kind == DeviceKind::kCuda && plan.storage().bit_planes == 0 &&
                        (!problem.wraps(kY) || problem.size[kY] % 2 == 0) && plan.fields()->program().radius <= 2 &&
                        plan.fields()->usage();
  std::string text = "constexpr int due_parity(int phase) {\n";
  for (std::size_t i = 0; pairs_up && i < plan.fields()->usage()->due_parities.size(); ++i)
    text += fmt::format("  if (phase == {}) return {};\n", i, plan.fields()->usage()->due_parities[i]);
  return text + "  return -1;\n}\n";
}

std::string facts(const FieldProgram& program, const CellFormat& format) {
  std::string text = "constexpr FieldFacts facts_of(int field) {\n";
  for (std::size_t i = 0; i < program.fields.size(); ++i) {
    const Field& field = program.fields[i];
    const ir::Range range = field.range.value_or(ir::Range{});
    text += fmt::format("  if (field == {}) return {{{}, {}, {}, {}}};\n", i,
                        format.whole_words ? field.type.words() : field.planes(), range.low, range.high,
                        field.range ? '"' + field.outside_range() + '"' : "nullptr");
  }
  text += "  return {};\n}\nconstexpr int line_of_phase(int phase) {\n";
  for (std::size_t i = 0; i < program.phases.size(); ++i)
    text += fmt::format("  if (phase == {}) return {};\n", i, program.phases[i].line);
  const FieldProgram::Phase* special = phase_with_scheme(program);
  const Scheme scheme = special != nullptr ? special->scheme : Scheme{};
  return text +
         fmt::format(
             "  return 0;\n}}\nconstexpr int kSchemePhase = {}, kScheme = {}, kPeriod = {}, kGroupShift = {};\n"
             "constexpr bool kInBits = {}, kIsRanged = {};\nconstexpr u64 kBytePlanes = {}U, kHalfPlanes = {}U;\n",
             special != nullptr ? special - program.phases.data() : -1, static_cast<int>(scheme.kind), scheme.period,
             format.interleave / 2, !format.whole_words, is_ranged(program.fields), format.byte_planes,
             format.half_planes);
}

std::string ghost_facts(const Plan& plan) {
  const auto cuts_torus = [&](int axis) {
    return !plan.fields()->program().layers.empty() && axis < plan.problem().ghost_axes() &&
           plan.problem().wraps(axis) && plan.partition().split()[axis] > 1;
  };
  return fmt::format(
      "constexpr int kReach = {}, kStacking = {};\nconstexpr bool kCutsTorusX = {}, kCutsTorusY = {}, kCutsTorusZ = "
      "{};\n",
      plan.fields()->reach(), stacking_of(plan.problem()), cuts_torus(kX), cuts_torus(kY), cuts_torus(kZ));
}

std::string constants(const Plan& plan, const FieldProgram& program, int generations) {
  const Problem& problem = plan.problem();
  // A host's config is all in its arguments, so that one binary serves any.
  const KernelConfig config = plan.device().kind == DeviceKind::kCuda ? field_config(plan) : KernelConfig{};
  // On a GPU, what all threads share takes no register, and a 32-bit number half the instructions.
  const bool gpu = plan.device().kind == DeviceKind::kCuda;
  const bool is_small =
      gpu && program.draws_random_numbers && problem.grid().cells() / problem.replica_count() <= Index{1} << 32;
  return fmt::format(
      "namespace halocell::kernel {{\n"
      "using CellIndex = {};\nconstexpr bool kHasReplicas = {};\n"
      "constexpr int kDimensions = {}, kRadius = {}, kPlanes = {}, kParameters = {}, kObservables = {}, kPicture = "
      "{};\n"
      "constexpr int kPhases = {}, kGenerations = {}, kWords = {}, kRows = {}, kWidth = {};\n"
      "constexpr bool kDeadX = {}, kDeadY = {}, kDeadZ = {}, kWrapsRows = {};\n{}}}\n",
      is_small ? "u32" : "u64", problem.replicas || (program.dimensions < 3 && !gpu), program.dimensions,
      program.radius, plan.format().planes, program.parameters.size(), program.observables.size(),
      program.quantities().size(), program.phases.size(), generations, generations > 1 ? config.words_per_thread : 1,
      config.unroll, config.block_size, problem.is_dead(kX), problem.is_dead(kY), problem.is_dead(kZ),
      plan.storage().wraps_rows, facts(program, plan.format()) + due_parities(plan) + ghost_facts(plan));
}

/// What the compiler's messages call the rule's file.
std::string shown_name(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char c) { return c == '"' || c == '\\' || c == '?' || std::iscntrl(c) != 0; }, '_');
  return name;
}

/// The report with the lines of the rule's whole text as those of its files.
std::string with_own_places(std::string_view report, const FieldProgram& program, const std::string& name) {
  std::string text;
  for (std::size_t at = 0;
       (at = report.find(name)) != std::string_view::npos && at + name.size() + 1 < report.size();) {
    const std::string_view rest = report.substr(at + name.size() + 1);
    const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
    const FieldProgram::Place place = program.place_of(parse_number<int>(digits).value_or(1));
    text += fmt::format("{}{}{}{}", report.substr(0, at), place.header.empty() ? name : shown_name(place.header),
                        report[at + name.size()], digits.empty() ? "" : std::to_string(place.line));
    report = rest.substr(digits.size());
  }
  return text.append(report);
}

std::string explain_report(std::string_view compiler, std::string_view report) {
  // How the rule's file came to be included is no concern of its author's.
  std::string text;
  for (std::size_t start = 0, end = 0; start < report.size(); start = end + 1) {
    end = std::min(report.find('\n', start), report.size());
    const std::string_view line = report.substr(start, end - start);
    if (!line.starts_with("In file included from") && !trimmed(line).starts_with("from "))
      text += fmt::format("\n{}", line);
  }
  const bool changes_a_constant =
      std::ranges::any_of(std::array{"read-only", "modifiable", "const-qualified", "qualifiers",
                                     "conversion from 'const", "conversion from ‘const"},
                          [&](const char* word) { return text.find(word) != std::string::npos; });
  return fmt::format("the rule does not compile with {}:{:.3000}{}", compiler, text,
                     changes_a_constant
                         ? "\nParameters, layers, statics and globals are constants, as all cells run at once. "
                           "What changes must be a local or a FIELD"
                         : "");
}

}  // namespace

Program field_program(const Plan& plan, int generations, const DeviceDescription& device) {
  const FieldRule& rule = *plan.fields();
  rule.check_may_run();
  SourceFiles files = template_files();
  files["kernels/generated_fields.hpp"] = declarations(plan) + "#define HALOCELL_FUSED_ENTRY " +
                                          fused_field_entry(generations) + "\n" +
                                          constants(plan, rule.program(), generations) + convolution_declarations(plan);
  files["kernels/generated_include.hpp"] =
      fmt::format("#line 1 \"{}\"\n{}\n", shown_name(rule.name()), rule.program().code);
  const auto explain = [kept = plan.problem().rule](std::string_view compiler, std::string_view report) {
    return explain_report(compiler, with_own_places(report, as_field_rule(*kept)->program(), shown_name(kept->name())));
  };
  std::vector<std::string> flags = flags_for(device);
  if (device.kind == DeviceKind::kCuda) {
    // Without fused multiplies and adds, the bits are a CPU's. 940 and 117 are a missing return and an empty one.
    flags.insert(flags.end(), {"-default-device", "-fmad=false", "-diag-error=940,117"});
    return {generations > 1 ? "kernels/fields/templates/fused_fields.cu" : "kernels/fields/templates/fields.cu", files,
            flags, explain};
  }
  // A fused multiply and add rounds once, so a vector loop and its scalar end might differ.
  flags.insert(flags.end(), {device.kind == DeviceKind::kCpu ? "-O3" : "-O1", "-ffp-contract=off", "-fno-math-errno",
                             "-fno-trapping-math", "-fwrapv", "-Werror=return-type"});
  return {"kernels/fields/templates/fields_host.cpp", files, flags, explain};
}

}  // namespace halocell::kernels
