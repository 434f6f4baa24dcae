// The source of a kernel: a skeleton, the headers that it includes, and the code generated for a rule.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "plan/kernel_shape.hpp"
#include "plan/problem.hpp"
#include "rules/circuit.hpp"

namespace halocell {

using SourceFiles = std::map<std::string, std::string>;

struct Program {
  /// The one of `files` to compile.
  std::string main;
  SourceFiles files;
  /// They name the target too.
  std::vector<std::string> flags;
};

/// The files of kernels/skeletons by path, as embedded when halocell was built.
SourceFiles skeleton_files();

Program host_pass_program(const StencilCircuit& circuit, const KernelShape& shape, const DeviceDescription& device);

/// One pass of `generations`. Of the problem, only its edges count.
Program cuda_pass_program(const StencilCircuit& circuit, const KernelShape& shape, int generations,
                          const Problem& problem, const std::string& target);
Program cuda_cell_task_program(const std::string& target);

}  // namespace halocell
