// The files that a run leaves, and the checks on them before it starts.
#pragma once

#include "comm/world.hpp"
#include "engine/engine.hpp"
#include "io/checkpoint/checkpoint_header.hpp"
#include "simulation/outputs/output_request.hpp"
#include "simulation/setup/setup.hpp"

namespace halocell::simulation {

/// Collective. The present generation, in any format but .h5. Of .xdmf it writes only the data.
void write_cells(const std::filesystem::path& path, const Outputs& request, engine::Engine& engine, Index generation);

/// Collective. The present generation, in any format. All but an .h5 take only the generation from `header`.
void write_output(const std::filesystem::path& path, const Outputs& request, engine::Engine& engine,
                  const io::CheckpointHeader& header);

/// Whether all that is asked for is a window of the input checkpoint as it stands, which needs no device and no code.
bool is_crop(const Outputs& request, const Setup& setup);
/// For the first rank. Writes request.files, reading no more of the checkpoint than the parts that the window meets.
void write_crop(const Outputs& request, const Setup& setup, std::vector<std::string>& errors);

/// Runs `write`, and tells whether it succeeded. An InputError's message is added to `errors`.
bool attempt(const std::function<void()>& write, std::vector<std::string>& errors);

/// Collective, before the run. Throws InputError for anything that would fail after it.
void check_outputs(const Outputs& request, const Setup& setup, const comm::World& world);

/// Those of the checks that touch no file.
void check_measurements(const Outputs& request, const Problem& problem);
void check_cell_files(const Outputs& request, const Problem& problem);
/// The same for a picture in memory.
void check_view(Outputs request, Problem problem);

/// From request.stats to request.plot: a chart for the states and for each observable, with a line for each of the
/// first few replicas. It reads the file, which has the rows of earlier attempts too. Throws InputError.
void plot_stats(const Outputs& request, const Problem& problem);

}  // namespace halocell::simulation
