// The files of cells that a run leaves.
#pragma once

#include "engine/simulation.hpp"
#include "io/checkpoint/checkpoint_header.hpp"
#include "simulation/outputs/output_request.hpp"
#include "simulation/setup/setup.hpp"

namespace halocell {

/// Collective. The present generation, in any format but .h5. Of .xdmf it writes only the data.
void write_cells(const std::filesystem::path& path, const OutputRequest& request, Simulation& simulation,
                 Index generation);

/// Collective. Writes request.files, but for pictures of space and time. One that cannot be written does not cost the
/// others: its error is added to `errors`. All but an .h5 take only the generation from `header`.
void write_outputs(const OutputRequest& request, Simulation& simulation, const CheckpointHeader& header,
                   std::vector<std::string>& errors);

/// Whether all that is asked for is a window of the input checkpoint as it stands, which needs no device and no code.
bool is_crop(const OutputRequest& request, const Setup& setup);
/// For the first rank. As write_outputs(), reading no more of the checkpoint than the parts that the window meets.
void write_crop(const OutputRequest& request, const Setup& setup, std::vector<std::string>& errors);

/// Runs `write`, and tells whether it succeeded. An InputError's message is added to `errors`.
bool attempt(const std::function<void()>& write, std::vector<std::string>& errors);

}  // namespace halocell
