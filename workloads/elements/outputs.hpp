// The whole matrix from the devices' pieces, and the files that it goes to.
#pragma once

#include "workloads/elements/setup.hpp"
#include "workloads/elements/share.hpp"

namespace halocell::workloads::fem {

/// Sets the result's arrays. Throws InputError if a value has overflowed.
void join_pieces(std::vector<Piece> pieces, const Mesh& mesh, api::ElementsResult& result);

/// Throws InputError unless the outputs can be written, and would replace no input nor each other.
void check_outputs(const Setup& setup);
/// No file appears until all are written.
void write_outputs(const api::ElementsSpec& spec, const api::ElementsResult& result);

}  // namespace halocell::workloads::fem
