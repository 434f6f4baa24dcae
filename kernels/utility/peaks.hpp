// A device's two ceilings, and the rates of kernels that lack one technique.
#pragma once

#include "device/device.hpp"
#include "device/jit/cache.hpp"

namespace halocell::kernels {

struct Peaks {
  /// Three-input gates on 32-bit words.
  double gates_per_second = 0;
  /// Read and written by a copy.
  double bytes_per_second = 0;
  /// Life, with a byte for each cell and a pass for each generation.
  double textbook_cells_per_second = 0;
  /// Counted with an atomic addition for each word, and with one for each warp.
  double plain_bits_per_second = 0;
  double aggregated_bits_per_second = 0;
};

Program peak_program(const DeviceDescription& device);

/// On two buffers of side x side bytes, where the side is a multiple of 1024 up to 32768. Throws Failure if a
/// kernel gives a wrong result.
Peaks measure_peaks(Device& device, const KernelCache& cache, int side);

}  // namespace halocell::kernels
