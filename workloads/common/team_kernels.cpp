#include "workloads/common/team_kernels.hpp"

#include <fmt/format.h>

#include "kernels/common/templates.hpp"

namespace halocell::workloads {

Program team_program(const std::string& main, const TeamShape& shape, const DeviceDescription& device) {
  const std::string folder = main.substr(0, main.rfind('/'));
  Program program{.main = main, .files = workload_files(), .flags = flags_for(device)};
  std::erase_if(program.files, [&](const auto& file) {
    return !file.first.starts_with(folder) && !file.first.starts_with("workloads/common/");
  });
  SourceFiles common = kernels::template_files();
  for (const char* name : {"kernels/common/templates/portable.hpp", "kernels/common/templates/atomics.hpp"})
    program.files.insert(common.extract(name));
  if (device.kind == DeviceKind::kCuda) {
    program.flags.insert(program.flags.end(), {"-fmad=false", fmt::format("-DHALOCELL_TEAM_SIZE={}", shape.size),
                                               fmt::format("-DHALOCELL_TEAMS_PER_PROCESSOR={}", shape.per_processor)});
  } else {
    // The last two change no value, and let loops with roots and choices be vectorised.
    program.flags.insert(program.flags.end(), {"-O3", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"});
  }
  return program;
}

TeamKernels::TeamKernels(Device& device, const Binary& binary, const TeamShape& shape)
    : team_size_(device.description().kind == DeviceKind::kCuda ? shape.size : 1),
      entries_(load_entries(device, {binary}, team_size_)) {}

}  // namespace halocell::workloads
