// A Python rule is a C++ rule whose text python/halocell/rules has written. Its first line names it, and its last lines
// say where in the Python each line came from.
#pragma once

#include "compiler/ir/field_program.hpp"

namespace halocell {

/// Like "brain.py", for the function brain. Nothing for a text that is no translation.
std::optional<std::string> translated_name(std::string_view text);

/// The part that decides the cells, and so stays the same when the Python is only moved or commented.
std::string_view without_origins(std::string_view text);

std::optional<FieldProgram::Place> origin_of(std::string_view text, int line);

}  // namespace halocell
