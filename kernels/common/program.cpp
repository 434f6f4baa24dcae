#include "kernels/common/program.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compiler/ir/lowering.hpp"
#include "device/host/host_machine.hpp"
#include "kernels/bit_sliced/circuit_source.hpp"
#include "kernels/fields/field_source.hpp"
#include "kernels/streamed/stream_source.hpp"

namespace halocell {
namespace {

using Constants = std::map<std::string, int>;

/// The templates, and the header that gives them their rule and constants.
SourceFiles files_with(const Plan& plan, const Constants& constants) {
  std::string text;
  for (const char* header : plan.streamed() ? std::vector{"streamed/templates/bernoulli", "streamed/templates/routines"}
                                            : std::vector{"bit_sliced/templates/window"}) {
    text += fmt::format("#include \"kernels/{}.hpp\"\n", header);
  }
  text += "namespace halocell::kernel {\n";
  for (const auto& [name, value] : constants) text += fmt::format("constexpr int {} = {};\n", name, value);
  text += (plan.streamed() ? stream_source(plan) : circuit_source(plan.problem().rule->lowering().circuit())) + "}\n";
  SourceFiles files = template_files();
  files["generated.hpp"] = text;
  return files;
}

std::vector<std::string> cuda_flags(const std::string& target) { return {"-std=c++20", "-arch=" + target}; }

std::vector<std::string> host_flags(const DeviceDescription& device) {
  const std::vector<HostTarget> targets = known_host_targets();
  const auto target = std::ranges::find(targets, device.target, &HostTarget::name);
  if (target == targets.end()) throw InputError("this machine cannot compile for {}", device.target);
  std::vector<std::string> flags{"-std=c++20", "-O2", "-fPIC", "-shared", "-fno-exceptions", "-fno-strict-aliasing"};
  flags.insert(flags.end(), target->compiler_flags.begin(), target->compiler_flags.end());
#ifdef __SANITIZE_ADDRESS__
  flags.emplace_back("-fsanitize=address,undefined");
  flags.emplace_back("-fno-sanitize-recover=all");
#endif
  return flags;
}

}  // namespace

void refuse_program(const Program& program, std::string_view compiler, std::string_view report) {
  if (!program.has_users_code) throw Failure("{} could not compile {}:\n{:.2000}", compiler, program.main, report);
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
  throw InputError("the rule does not compile with {}:{:.3000}{}", compiler, text,
                   changes_a_constant ? "\nParameters, statics and globals are constants, as all cells run at once. "
                                        "What changes must be a local or a FIELD"
                                      : "");
}

Program host_pass_program(const Plan& plan) {
  const DeviceDescription& device = plan.device();
  std::vector<std::string> flags = host_flags(device);
  if (plan.fields() != nullptr) {
    // A fused multiply and add rounds once, so a vector loop and its scalar end might differ.
    flags.insert(flags.end(), {device.kind == DeviceKind::kCpu ? "-O3" : "-O1", "-ffp-contract=off", "-fno-math-errno",
                               "-fno-trapping-math", "-fwrapv", "-Werror=return-type"});
    return {"kernels/fields/templates/fields_host.cpp", field_files(plan), flags, true};
  }
  return {
      plan.streamed() ? "kernels/streamed/templates/streamed_host.cpp" : "kernels/bit_sliced/templates/host_entry.cpp",
      files_with(plan, {{"kVectorBytes", device.vector_bits / 8},
                        {"kInterleave", plan.shape().interleave},
                        {"kRows", plan.shape().rows}}),
      flags};
}

Program cuda_pass_program(const Plan& plan, int generations, const std::string& target) {
  const KernelShape& shape = plan.shape();
  const Problem& problem = plan.problem();
  std::vector<std::string> flags = cuda_flags(target);
  if (plan.fields() != nullptr) {
    // Without fused multiplies and adds, the bits are a CPU's. 940 and 117 are a missing return and an empty one.
    flags.insert(flags.end(), {"-default-device", "-fmad=false", "-diag-error=940,117"});
    return {generations > 1 ? "kernels/fields/templates/fused_fields.cu" : "kernels/fields/templates/fields.cu",
            field_files(plan, generations), flags, true};
  }
  if (plan.streamed()) {
    const Constants constants{{"kThreads", shape.width}, {"kResidentBlocks", kResidentStreamThreads / shape.width}};
    return {"kernels/streamed/templates/streamed.cu", files_with(plan, constants), flags};
  }
  // The word of a run that holds the first cell past the right edge.
  const Index wall_word = problem.boundaries[kX] == Boundary::kDead ? problem.size[kX] % shape.interleave : 0;
  const Constants constants{{"kInterleave", shape.interleave},
                            {"kDepth", generations},
                            {"kRows", shape.rows},
                            {"kThreads", shape.width},
                            {"kPrefetches", prefetches(shape, problem.rule->planes(), *plan.gates()) ? 1 : 0},
                            {"kKeptLanes", kKeptLanes},
                            {"kDeadEdges", problem.has_dead_edge() ? 1 : 0},
                            {"kWallWord", static_cast<int>(wall_word)}};
  return {"kernels/bit_sliced/templates/bit_sliced.cu", files_with(plan, constants), flags};
}

Program peak_program(const DeviceDescription& device) {
  if (device.kind == DeviceKind::kCuda)
    return {"kernels/utility/templates/peaks.cpp", template_files(), cuda_flags(device.target)};
  std::vector<std::string> flags = host_flags(device);
  flags.insert(flags.end(), {"-O3", fmt::format("-DHALOCELL_VECTOR_BYTES={}", device.vector_bits / 8)});
  return {"kernels/utility/templates/peaks.cpp", template_files(), flags};
}

Program cuda_cell_task_program(const std::string& target) {
  return {"kernels/utility/templates/cell_tasks.cu", template_files(), cuda_flags(target)};
}

}  // namespace halocell
