// All that a checkpoint says besides its cells.
#pragma once

#include "io/checkpoint/run_identity.hpp"
#include "io/record/file_mark.hpp"
#include "plan/record.hpp"

namespace halocell::io {

/// What a run's observers need to go on.
struct ObserverStates {
  /// The statistics up to and including this generation.
  FileMark stats;
  /// What running means and the watch for an end have gathered so far, in CBOR. Empty for a run with neither.
  std::string measurements;
  /// The rows so far of a one-dimensional run's picture, in CBOR.
  std::string space_time;
  /// The states of those that a user of the library added: a map from their names, in CBOR.
  std::string added;
  /// The marks of the files that analyses add rows to, in CBOR.
  std::string analyses = {};
  /// How far a film's frames have got in their own file, in CBOR.
  std::string film = {};

  friend bool operator==(const ObserverStates&, const ObserverStates&) = default;
};

struct CheckpointHeader {
  /// What wrote the file: --checkpoint, or --output. The first release's do not say.
  enum class Role { kUnknown, kCheckpoint, kOutput };

  RunIdentity run;
  Index generation = 0;
  /// What the run was asked for, from its start.
  Index steps = 0;
  Totals totals;
  ObserverStates kept;
  /// The one that wrote this comes last.
  std::vector<Attempt> attempts;
  /// What it took to write and verify this file.
  double checkpoint_seconds = 0;
  Role role = Role::kOutput;

  Index steps_done() const { return generation - run.start_generation; }
};

}  // namespace halocell::io
