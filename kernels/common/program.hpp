// The source of a kernel: a template, the headers that it includes, and the code generated for a rule.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "plan/plan.hpp"

namespace halocell {

using SourceFiles = std::map<std::string, std::string>;

struct Program {
  /// The one of `files` to compile.
  std::string main;
  SourceFiles files;
  /// They name the target too.
  std::vector<std::string> flags;
  /// Then what the compiler refuses is bad input.
  bool has_users_code = false;
};

/// Throws what a compiler's refusal comes to, with the start of its `report`.
[[noreturn]] void refuse_program(const Program& program, std::string_view compiler, std::string_view report);

/// The files of each kernels/*/templates by path, as embedded when halocell was built.
SourceFiles template_files();

Program host_pass_program(const Plan& plan);

/// One pass of `generations`; with 1, also a C++ rule's other tasks. Of the problem, only its rule and edges count.
Program cuda_pass_program(const Plan& plan, int generations, const std::string& target);
Program cuda_cell_task_program(const std::string& target);

Program peak_program(const DeviceDescription& device);

}  // namespace halocell
