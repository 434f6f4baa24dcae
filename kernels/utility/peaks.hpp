// A device's two ceilings, and the rates of kernels that lack one technique.
#pragma once

#include "device/device.hpp"
#include "device/jit/cache.hpp"
#include "device/jit/entry_points.hpp"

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

/// Copies that show how a device's bandwidth falls with the memory in use.
class Copier {
 public:
  /// For working sets of up to `most_bytes`. The device must outlive this.
  Copier(Device& device, const KernelCache& cache, Index most_bytes);

  /// Read and written, between the two halves of a working set.
  double bytes_per_second(Index working_bytes);
  /// Queues a launch that does nothing.
  void launch_empty(Stream& stream);

 private:
  Device& device_;
  std::unique_ptr<EntryPoints> entries_;
  std::unique_ptr<Stream> stream_;
  Buffer buffer_;
};

Program peak_program(const DeviceDescription& device);

/// Only the first of the Peaks.
double measure_gate_rate(Device& device, const KernelCache& cache);

/// On two buffers of side x side bytes, where the side is a multiple of 1024 up to 32768. Throws Failure if a
/// kernel gives a wrong result.
Peaks measure_peaks(Device& device, const KernelCache& cache, int side);

}  // namespace halocell::kernels
