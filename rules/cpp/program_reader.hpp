// Reads a C++ rule's declarations from its text, without a compiler.
#pragma once

#include "compiler/ir/field_program.hpp"

namespace halocell::rules {

inline constexpr std::size_t kMaxProgramBytes = 1'000'000;

/// Throws InputError, which names `file` and the line.
FieldProgram read_field_program(std::string_view text, const std::string& file);

}  // namespace halocell::rules
