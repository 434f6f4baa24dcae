// What mpirun, srun and the like tell a process through its environment.
#include <unistd.h>

#include <cstdlib>

#include "base/text.hpp"
#include "comm/mpi_session.hpp"

namespace halocell::comm {
namespace {

/// Of the first of these variables that holds one.
std::optional<std::int64_t> number_in(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const auto number = parse_integer(environment(name).value_or(""))) return number;
  }
  return std::nullopt;
}

}  // namespace

bool started_by_launcher() {
  // Open MPI, PMIx, PMI 1 and 2 (MPICH, Intel MPI, srun), Cray's PALS, and MVAPICH.
  constexpr std::array kVariables{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK",          "PMI_RANK", "PMI_FD", "PMI_PORT",
                                  "PALS_RANKID",          "MV2_COMM_WORLD_SIZE"};
  if (std::ranges::any_of(kVariables, [](const char* name) { return environment(name).has_value(); })) return true;
  return parse_integer(environment("SLURM_STEP_NUM_TASKS").value_or("1")).value_or(1) > 1;
}

std::int64_t launched_processes() {
  // Under mpirun, Slurm's count is that of its daemons.
  return number_in({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}).value_or(1);
}

std::int64_t launched_rank() {
  return number_in({"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID", "MV2_COMM_WORLD_RANK"}).value_or(0);
}

void forget_launcher() {
  constexpr std::array kStarts{"PMI_", "PMIX_", "OMPI_COMM_WORLD_", "MV2_COMM_WORLD_", "PALS_RANKID", "SLURM_STEP_"};
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) names.push_back(split(*entry, "=").front());
  for (const std::string& name : names) {
    // PMIX_MCA_ is a site's setting.
    if (std::ranges::any_of(kStarts, [&](const char* start) { return name.starts_with(start); }) &&
        !name.starts_with("PMIX_MCA_"))
      ::unsetenv(name.c_str());
  }
}

}  // namespace halocell::comm
