// A rule's convolutions as the fields template takes them.
#pragma once

#include "plan/plan.hpp"

namespace halocell::kernels {

/// The macro that lists them, and for each its weights and a struct that describes it.
std::string convolution_declarations(const Plan& plan);

}  // namespace halocell::kernels
