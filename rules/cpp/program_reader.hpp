// Reads a C++ rule's declarations from its text, without a compiler.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "compiler/ir/field.hpp"
#include "compiler/ir/field_program.hpp"
#include "rules/cpp/tokens.hpp"

namespace halocell::rules {

inline constexpr std::size_t kMaxProgramBytes = 1'000'000;

/// The text of a rule's file, with each header that it includes in quotes set in once. So a checkpoint or a job that
/// has the text has the whole rule. `read` gives a file's contents. Throws InputError.
std::string with_headers(const std::filesystem::path& file,
                         const std::function<std::string(const std::filesystem::path&)>& read);

/// Throws InputError, which names `file` and the line.
FieldProgram read_field_program(std::string_view text, const std::string& file);

/// As FieldProgram::formulas_of.
ir::Formulas formulas_of(const FieldProgram& program, std::span<const std::optional<double>> parameters);
/// As FieldProgram::weights_of.
std::vector<Weights> weights_of(const FieldProgram& program, std::span<const std::optional<double>> parameters);

/// Rewrites a rule so that no cell depends on the machine. In the result, whose lines keep their numbers:
/// - a local with no initialiser starts at 0;
/// - a variable that all cells would share is const, so that the compiler refuses to change it;
/// - an index passes through the template's Bounds, which checks it if it goes into an array;
/// - a divisor passes through its Divisor, which checks it if it is a whole number.
std::string guarded_code(std::string_view code);

}  // namespace halocell::rules
