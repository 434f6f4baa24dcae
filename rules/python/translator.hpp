// Has a Python turn a rule's .py file into C++. The translator's source is built in, so that Python needs no package.
#pragma once

#include <filesystem>
#include <string>

namespace halocell::rules {

/// It runs the file, up to its first use of halocell beyond defining a rule. Throws InputError.
std::string translate_python_rule(const std::filesystem::path& file);

}  // namespace halocell::rules
