// Starts and ends MPI for a program that does not do so itself.
#pragma once

#include "comm/world.hpp"

namespace halocell::comm {

/// Whether mpirun, srun or the like started this process. If not, MPI is best left alone: starting it
/// takes a good part of a second, and fails on some login nodes.
bool started_by_launcher();

/// The processes that the launcher says it started, which an MPI of another make may fail to join.
std::int64_t launched_processes();

/// This process's place among those, which it knows without MPI. 0 if there is no launcher.
std::int64_t launched_rank();

/// Clears the variables by which programs that this one starts would take themselves for its ranks.
void forget_launcher();

class MpiSession {
 public:
  /// With neither `needs_mpi` nor a launcher, the world is this process alone. A build without MPI throws InputError
  /// if it is needed, or if this is one of several processes.
  explicit MpiSession(bool needs_mpi);
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
  ~MpiSession();

  const World& world() const { return world_; }

  /// Ends every rank, after an error that the others do not know of.
  [[noreturn]] void abort(int exit_code) const;

 private:
  World world_;
};

}  // namespace halocell::comm
