// How the streamed kernel's passes are cut up on a CPU. A tile has some pieces of one column, each in a part of its
// vectors.
#pragma once

#include "compiler/bitblast/word_program.hpp"
#include "plan/kernel_family.hpp"

namespace halocell::kernels {

/// The words, rows and steps around a place whose random bits a step reads. The y of a box is across the stream, and
/// its z along it. Empty if the program draws none.
Box drawn_box(const WordProgram& program, int dimensions);

/// In a band of a program that draws, with its lead. A tile's random bits then stay in the second-level cache.
Index max_drawn_steps(const WordProgram& program, const KernelConfig& config, int dimensions);

struct HostVectors {
  WordProgram program;
  /// More than 1 where rows would leave many lanes idle.
  int parts = 1;
};

/// Those that suit the request's block.
HostVectors choose_host_vectors(const KernelRequest& request, const RowProgram& rows, const KernelConfig& config);

/// `sharers` is the number of such passes that run side by side.
Tiling tile_host_stream(const Problem& problem, const Box& region, const WordProgram& program,
                        const KernelConfig& config, int parts, const DeviceDescription& device, int sharers);

}  // namespace halocell::kernels
