// Stands in for the start of MPI in a build without it.
#include <cstdlib>

#include "comm/libraries.hpp"
#include "comm/mpi_session.hpp"

namespace halocell::comm {

std::optional<std::string> why_no_mpi() { return "this halocell was built without MPI"; }

std::string mpi_version() { throw Failure("{}", *why_no_mpi()); }

std::optional<bool> mpi_takes_gpu_memory() { return false; }

MpiSession::MpiSession(bool needs_mpi) {
  if (needs_mpi) throw InputError("{}", *why_no_mpi());
  // Not every launcher tells the count, but then the first process is left to run alone.
  if (launched_processes() > 1 || launched_rank() > 0) {
    throw InputError(
        "{}, so each process would do all the work and write the same files: start one, which takes every core or "
        "GPU, or install MPI and build halocell again",
        *why_no_mpi());
  }
}

MpiSession::~MpiSession() = default;

void MpiSession::abort(int exit_code) const { std::_Exit(exit_code); }

}  // namespace halocell::comm
