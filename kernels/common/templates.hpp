// The hand-written kernel templates, and the generated header that sets a rule into one.
#pragma once

#include "device/jit/program.hpp"

namespace halocell::kernels {

/// The files of each kernels/*/templates by path, as embedded when halocell was built.
SourceFiles template_files();

/// What "generated.hpp" gives a template.
struct Generated {
  std::vector<std::string> includes;
  /// These and the code go into halocell::kernel.
  std::map<std::string, int> constants;
  std::string code;
};

Program program_of(const std::string& main, const Generated& generated, const DeviceDescription& device);

}  // namespace halocell::kernels
