// Source text that is compiled for a device while the program runs.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/device_description.hpp"

namespace halocell {

using SourceFiles = std::map<std::string, std::string>;

struct Program {
  /// The one of `files` to compile.
  std::string main;
  SourceFiles files;
  /// They name the target too.
  std::vector<std::string> flags;
  /// Set where it holds a user's code, whose mistakes are bad input. It words a compiler's report for that user.
  std::function<std::string(std::string_view compiler, std::string_view report)> explain = {};
  /// What a user who has no compiler can do instead, if anything.
  std::string_view alternative = {};
};

struct Compiler {
  /// Changes when the compiler does. Empty where there is none: then any compiler's entry will do.
  std::string identity;
  std::function<std::string(const Program&)> compile;
};

Compiler compiler_for(const DeviceDescription& device);

/// What any program needs for this device. Throws InputError for a host that this machine cannot compile for.
std::vector<std::string> flags_for(const DeviceDescription& device);

/// Throws what a compiler's refusal comes to, with the start of its `report`.
[[noreturn]] void refuse_program(const Program& program, std::string_view compiler, std::string_view report);

}  // namespace halocell
