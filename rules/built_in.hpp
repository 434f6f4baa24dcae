// The rules that are written in C++ and go by a fixed name.
#pragma once

#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "compiler/ir/parameters.hpp"

namespace halocell::rules {

struct BuiltInRule {
  std::string_view name;
  std::string_view summary;
  std::vector<ParameterRange> parameters;
  /// Gets a value in range for each of the parameters, in their order. The rule's parameters() must give them back.
  std::function<RulePointer(const Parameters& values)> make;
};

const std::vector<BuiltInRule>& built_in_rules();

/// The files of rules/library by path, as embedded when halocell was built.
std::map<std::string, std::string> library_files();

}  // namespace halocell::rules
