// A run's record as a few lines for people to read.
#pragma once

#include <string>

#include "plan/record.hpp"

namespace halocell::cli {

std::string summary(const Record& record);

}  // namespace halocell::cli
