#include "kernels/common/templates.hpp"

#include <fmt/format.h>

namespace halocell::kernels {

Program program_of(const std::string& main, const Generated& generated, const DeviceDescription& device) {
  std::string text;
  for (const std::string& header : generated.includes) text += fmt::format("#include \"{}\"\n", header);
  text += "namespace halocell::kernel {\n";
  for (const auto& [name, value] : generated.constants) text += fmt::format("constexpr int {} = {};\n", name, value);
  Program program{.main = main,
                  .files = template_files(),
                  .flags = flags_for(device),
                  .alternative = "use --backend reference, which is slow"};
  program.files["generated.hpp"] = text + generated.code + "}\n";
  return program;
}

}  // namespace halocell::kernels
