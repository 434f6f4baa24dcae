// What this machine gives halocell to work with, and what it lacks.
#pragma once

#include <string>
#include <vector>

namespace halocell::measure {

struct Provision {
  std::string name;
  /// One for each GPU, and otherwise one. None if it is missing.
  std::vector<std::string> found;
  /// Why it is missing, and what cannot be done without it.
  std::string problem;
};

/// It starts no MPI, and never throws for what is missing.
std::vector<Provision> survey_installation();

}  // namespace halocell::measure
