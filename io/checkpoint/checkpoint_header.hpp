// All that a checkpoint says besides its cells.
#pragma once

#include "io/checkpoint/run_identity.hpp"
#include "io/record/file_mark.hpp"
#include "plan/record.hpp"

namespace halocell {

struct CheckpointHeader {
  /// What wrote the file: --checkpoint, or --output. The first release's do not say.
  enum class Role { kUnknown, kCheckpoint, kOutput };

  RunIdentity run;
  Index generation = 0;
  /// What the run was asked for, from its start.
  Index steps = 0;
  Tally tally;
  /// The statistics up to and including this generation.
  FileMark stats;
  /// The one that wrote this comes last.
  std::vector<Attempt> attempts;
  /// What it took to write and verify this file.
  double checkpoint_seconds = 0;
  /// What running means and the watch for an end have gathered so far, in CBOR. Empty for a run with neither.
  std::string measurements;
  /// The rows so far of a one-dimensional run's picture, in CBOR.
  std::string space_time;
  Role role = Role::kOutput;

  Index steps_done() const { return generation - run.start_generation; }
};

}  // namespace halocell
