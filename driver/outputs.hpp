// The files that a run leaves.
#pragma once

#include <filesystem>

#include "driver/setup.hpp"
#include "engine/simulation.hpp"
#include "plan/placement.hpp"

namespace halocell {

inline constexpr Index kLongestPictureSide = 4096;

struct OutputRequest {
  /// The last generation, as .rle, .npy or .png.
  std::vector<std::filesystem::path> files;
  /// The part of the grid that `files` show.
  std::optional<Box> window;
  /// A larger window is scaled down to at most this many pixels a side.
  Index picture_side = 2048;

  std::optional<std::filesystem::path> stats;
  Index stats_every = 1;
  std::optional<std::filesystem::path> record;
};

/// For the first rank, before the run. Throws InputError for anything that would fail after it.
void check_outputs(const OutputRequest& request, const Setup& setup);

/// For a forecast. Throws InputError for an output of no known format.
Chores chores_of(const Setup& setup, const OutputRequest& request);

/// Collective. Writes request.files. One that cannot be written does not cost the others: its error is
/// added to `refusals`.
void write_outputs(const OutputRequest& request, Simulation& simulation, Index generation,
                   std::vector<std::string>& refusals);

/// Runs `write`, and adds an InputError's message to `refusals` instead of passing it on.
void attempt(const std::function<void()>& write, std::vector<std::string>& refusals);

}  // namespace halocell
