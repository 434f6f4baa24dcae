// The files of cells that a run leaves: along the way, and at its end.
#pragma once

#include "simulation/observers/observer.hpp"

namespace halocell::simulation {

/// Those that the run's outputs, frames and films need. They must finish after the record has its results.
std::vector<std::unique_ptr<RunObserver>> cell_file_observers(Run& run);

}  // namespace halocell::simulation
