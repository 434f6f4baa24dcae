// The files of cells that a run leaves: along the way, and at its end.
#pragma once

#include "simulation/observers/observer.hpp"

namespace halocell::simulation {

/// Those that the run's outputs, frames and films need. They must finish after the record has its results.
std::vector<std::unique_ptr<RunObserver>> cell_file_observers(Run& run);

class Frames final : public RunObserver {
 public:
  /// The run must have frames.
  explicit Frames(Run& run);

  /// A frame that cannot be written is the last.
  void look(Index step) override;
  /// Writes the file that lists the frames, those of earlier attempts too, if their format has one.
  void finish() override;
};

/// All of Outputs::files but the pictures of space and time.
class LastGeneration final : public RunObserver {
 public:
  using RunObserver::RunObserver;

  void finish() override;
};

}  // namespace halocell::simulation
