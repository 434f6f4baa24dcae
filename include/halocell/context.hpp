// The ranks that a call runs on, and who hears of it.
#pragma once

#include <halocell/messages.hpp>

#include <chrono>
#include <functional>
#include <memory>

// HALOCELL_WITH_MPI is 1 or 0. A halocell that was built without MPI sets it to 0 through its CMake target.
#ifndef HALOCELL_WITH_MPI
#if __has_include(<mpi.h>)
#define HALOCELL_WITH_MPI 1
#else
#define HALOCELL_WITH_MPI 0
#endif
#endif

#if HALOCELL_WITH_MPI
#include <mpi.h>
#endif

#pragma GCC visibility push(default)

namespace halocell::api {

struct Ranks;

/// A function that takes one is collective: every rank calls it with the same arguments, from the thread that may call
/// MPI.
class Communicator {
 public:
  /// This process alone, which need not have started MPI.
  Communicator();
#if HALOCELL_WITH_MPI
  /// It works on duplicates, so the caller may go on using its own, or free it.
  Communicator(MPI_Comm communicator);
#endif

  int rank() const;
  int size() const;
  /// Runs `work`, which must not wait for other ranks. If it throws on any rank, all throw the first such rank's error.
  void agree(const std::function<void()>& work) const;
  /// The same, with `work` on the first rank alone.
  void on_root(const std::function<void()>& work) const;

  /// For the library's own use.
  const Ranks& ranks() const { return *ranks_; }

 private:
  friend class Launch;
  std::shared_ptr<const Ranks> ranks_;
};

struct Context {
  Communicator communicator = {};
  /// Null hears nothing.
  Reporter* reporter = nullptr;
  /// Total times and a wall time count from here.
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
};

/// For a program that leaves MPI to halocell. It starts MPI under mpirun or srun, or if `needs_mpi`, and must outlive
/// all that uses its communicator. There a rank or a GPU may keep the rest waiting for 300 seconds. If a call into the
/// GPU's driver or a checkpoint's file system never returns, it ends the process. A build without MPI throws an
/// error if `needs_mpi`, or if it is one of several processes.
class Launch {
 public:
  static constexpr double kStallSeconds = 300;

  /// The last two are what its layouts will say. Cray's MPI must know the first when it starts. With the second,
  /// starting and ending MPI have a deadline too, so all ranks must come to the end together.
  explicit Launch(bool needs_mpi = false, std::optional<bool> mpi_device_buffers = {},
                  std::optional<double> stall_seconds = {});
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  /// For work that one process does, with no Launch: whether this is the first that a launcher started, or has none.
  static bool is_first_process();

  Communicator communicator() const;
  /// Set where a launcher started several processes that MPI did not join.
  std::optional<std::string> warning() const;
  /// Ends every rank, after an error that is not on all of them.
  [[noreturn]] void abort(int exit_code) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// From now on SIGTERM, SIGINT and SIGUSR1 ask a run that has checkpoints to write one and stop. The library never does
/// this unasked.
void catch_stop_signals();

}  // namespace halocell::api

#pragma GCC visibility pop
