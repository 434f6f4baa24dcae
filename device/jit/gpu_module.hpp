// Compiles, loads and launches GPU kernels. A build without CUDA has all this too, and throws InputError.
#pragma once

#include <array>

#include "device/device.hpp"
#include "device/jit/program.hpp"

namespace halocell {

/// NVRTC, which needs no GPU. It makes cubins, since a driver refuses the PTX of a newer toolkit.
Compiler cuda_compiler();

/// What a GPU's compiler made of a kernel, for each thread. A host's says nothing.
struct KernelReport {
  int registers = 0;
  /// What found no room in them.
  int local_bytes = 0;
};

struct LaunchSize {
  Index blocks_x = 1;
  Index blocks_y = 1;
  int threads = 0;
  Index blocks_z = 1;
};

/// It keeps its module loaded.
struct GpuFunction {
  std::shared_ptr<void> handle;

  template <class... Arguments>
  void launch(Stream& stream, const LaunchSize& size, Arguments... arguments) const {
    std::array<void*, sizeof...(Arguments)> pointers{static_cast<void*>(&arguments)...};
    launch_with(stream, size, pointers.data());
  }
  void launch_with(Stream& stream, const LaunchSize& size, void** arguments) const;
  KernelReport report() const;
};

/// In the order of their names. Loading must not wait until a graph is being captured.
std::vector<GpuFunction> load_gpu_functions(Device& device, const std::string& cubin,
                                            const std::vector<std::string>& names);

}  // namespace halocell
