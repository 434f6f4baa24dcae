// The files of cells that a run leaves.
#pragma once

#include "driver/output_request.hpp"
#include "driver/setup.hpp"
#include "engine/simulation.hpp"
#include "io/checkpoint_header.hpp"

namespace halocell {

/// Collective. The present generation, in any format but .h5. Of .xdmf it writes only the data.
void write_cells(const std::filesystem::path& path, const OutputRequest& request, Simulation& simulation,
                 Index generation);

/// Collective. Writes request.files, but for pictures of space and time. One that cannot be written does not cost the
/// others: its error is added to `refusals`. All but an .h5 take only the generation from `header`.
void write_outputs(const OutputRequest& request, Simulation& simulation, const CheckpointHeader& header,
                   std::vector<std::string>& refusals);

/// Whether all that is asked for is a window of the input checkpoint as it stands, which needs no device and no code.
bool is_excerpt(const OutputRequest& request, const Setup& setup);
/// For the first rank. As write_outputs(), reading no more of the checkpoint than the parts that the window meets.
void write_excerpt(const OutputRequest& request, const Setup& setup, std::vector<std::string>& refusals);

/// Runs `write`, and tells whether it succeeded. An InputError's message is added to `refusals`.
bool attempt(const std::function<void()>& write, std::vector<std::string>& refusals);

}  // namespace halocell
