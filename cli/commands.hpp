// The commands. Each makes a spec of its flags, and calls the library with it.
#pragma once

#include <halocell/halocell.hpp>

#include "cli/flags.hpp"

namespace halocell::cli {

inline constexpr int kFailed = 1;
inline constexpr int kBadInput = 2;
inline constexpr int kStoppedEarly = 75;  // EX_TEMPFAIL

struct Result {
  Result(api::Report given, int code = kFailed) : report(std::move(given)), failure_code(code) {}

  api::Report report;
  /// To exit with, if the report has a failure.
  int failure_code;
};

/// A command line, understood.
struct Task {
  /// It runs on every rank, and the first one's report counts.
  std::function<Result(const api::Context&)> work;
  /// With those of a config file.
  api::Flags flags = {};
  /// Its ranks exchange halos, and MPI is wanted for that even in one process.
  bool exchanges = false;
  bool needs_mpi = false;
  /// Signals ask for a checkpoint.
  bool has_checkpoints = false;
  /// One process does it all. It leaves MPI alone, which a shell under srun could start only once.
  bool is_solitary = false;
  /// Ranks that MPI has not joined would give a wrong result.
  bool must_join = false;
  std::optional<double> stall_seconds = {};
};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view examples;
  /// To describe, and not to set.
  api::Options (*options)();
  /// `passed_on` is what follows "--".
  Task (*understand)(const api::Flags& flags, const Arguments& passed_on);
  bool passes_on = false;
};

std::vector<Command> commands();
/// Those of two words, as "tune vlasov". A workload's own help tells of them.
std::vector<Command> workload_commands();

}  // namespace halocell::cli
