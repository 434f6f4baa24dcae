// The files that set a C++ rule into the fields template.
#pragma once

#include "kernels/common/program.hpp"

namespace halocell {

/// With the templates. The plan must be of a rule of fields. Throws InputError for one that may not be run.
SourceFiles field_files(const Plan& plan, int generations = 1);

}  // namespace halocell
