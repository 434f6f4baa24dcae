// The files of cells that a run leaves.
#pragma once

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

}  // namespace halocell::simulation
