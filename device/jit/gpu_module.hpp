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

/// A kernel that calls await_earlier_work() before it touches memory may start while the one before it still runs.
enum class Start { kInTurn, kEarly };

/// It keeps its module loaded.
struct GpuFunction {
  std::shared_ptr<void> handle;
  /// As in Start, where the GPU and its driver can.
  bool starts_early = false;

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
                                            const std::vector<std::string>& names, Start start = Start::kInTurn);

}  // namespace halocell
