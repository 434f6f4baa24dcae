// Writes a plan's WordProgram as C++ for the streamed templates.
#pragma once

#include <string>

#include "compiler/bitblast/word_program.hpp"
#include "plan/plan.hpp"

namespace halocell::kernels {

/// `struct Rule`, for halocell::kernel.
std::string stream_source(const Plan& plan, const WordProgram& program, int generations);

}  // namespace halocell::kernels
