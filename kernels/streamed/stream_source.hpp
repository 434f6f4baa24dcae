// Writes a plan's WordProgram as C++ for the streamed templates.
#pragma once

#include <string>

#include "plan/plan.hpp"

namespace halocell {

/// `struct Rule`, for halocell::kernel.
std::string stream_source(const Plan& plan);

}  // namespace halocell
