// A whole GPU, or a slice of its multiprocessors, as something to make streams on.
#pragma once

#include <functional>

#include "device/cuda/driver.hpp"
#include "device/gpus.hpp"

namespace halocell::cuda {

/// Copies share the context, which lives as long as any of them.
struct Context {
  CUdevice gpu = 0;
  int processors = 0;
  Owned<CUcontext> handle;
  /// The context must be current.
  std::function<CUstream(int priority)> create_stream;

  void make_current() const { HALOCELL_CU_CALL(cuCtxSetCurrent, handle.get()); }
};

int attribute(CUdevice gpu, CUdevice_attribute which);

Context whole_gpu(int ordinal);

/// CUDA's green contexts, which share the GPU's memory and cache. Throws InputError if they cannot be had.
std::vector<Context> slices_of(const Context& whole, const Slicing& slicing);

}  // namespace halocell::cuda
