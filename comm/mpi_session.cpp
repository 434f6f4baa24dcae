#include "comm/mpi_session.hpp"

#include <dlfcn.h>
#include <fmt/ranges.h>

#include <cstdlib>

#include "base/text.hpp"
#include "comm/communicator.hpp"
#include "comm/libraries.hpp"

namespace halocell::comm {

std::optional<std::string> why_no_mpi() { return std::nullopt; }

std::string mpi_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  check_mpi(MPI_Get_library_version(text.data(), &length));
  std::vector<std::string> words = split(split(text.data(), ",\n").front(), " \t");
  std::erase(words, "");
  return fmt::format("{}", fmt::join(words, " "));
}

std::optional<bool> mpi_takes_gpu_memory() {
  auto* const ask = reinterpret_cast<int (*)()>(::dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
  return ask != nullptr ? std::optional(ask() != 0) : std::nullopt;
}

MpiSession::MpiSession(bool needs_mpi) {
  if (!needs_mpi && !started_by_launcher()) return;
  // On its own, Open MPI would start a daemon for spawning further processes, which halocell never does.
  if (!started_by_launcher()) ::setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  int provided = 0;
  check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided));
  world_ = World(MPI_COMM_WORLD);
}

MpiSession::~MpiSession() {
  if (!world_.has_mpi()) return;
  world_ = {};
  MPI_Finalize();
}

void MpiSession::abort(int exit_code) const {
  if (world_.has_mpi()) MPI_Abort(MPI_COMM_WORLD, exit_code);
  std::_Exit(exit_code);
}

}  // namespace halocell::comm
