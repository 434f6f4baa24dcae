// The shape of the streamed template, and how its passes are cut up. A pass is one generation.
#pragma once

#include "compiler/bitblast/word_program.hpp"
#include "plan/kernel_shape.hpp"
#include "plan/problem.hpp"

namespace halocell {

/// The compiler leaves room for at least this many threads on a multiprocessor.
inline constexpr int kResidentStreamThreads = 512;

/// The axis that a band runs along, and the other one that is not x.
constexpr int stream_axis(int dimensions) { return dimensions == 3 ? kZ : kY; }
constexpr int layer_axis(int dimensions) { return dimensions == 3 ? kY : kZ; }

/// Whether the kernel stores the ghost word at each end of a row along with the word that it mirrors, so that no pass
/// computes one. That pays on a narrow torus, of whole words, that is not cut through its rows.
bool stream_wraps_rows(const Problem& problem, const Box& block);

KernelShape default_stream_shape(const DeviceDescription& device, const RowProgram& program, const Problem& problem,
                                 const Box& block);

/// Throws InputError for a shape that the device's kernel cannot take.
void check_stream_shape(const KernelShape& shape, const DeviceDescription& device, int dimensions);

/// Bytes before and after a patch that the kernel may read, and ignores.
inline constexpr Index kStreamHeadBytes = 128;
Index stream_tail_bytes(const KernelShape& shape, int dimensions, const Patch& patch);

/// `sharers` is the number of such passes that run side by side on the device.
Tiling tile_stream(const Box& region, int dimensions, int lead, const KernelShape& shape,
                   const DeviceDescription& device, int sharers);

}  // namespace halocell
