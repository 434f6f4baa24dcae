// A family's GPU kernels for passes of each depth, whose entry is called "advance".
#pragma once

#include <map>

#include "device/jit/gpu_module.hpp"
#include "kernels/common/arguments.hpp"

namespace halocell::kernels {

class PassKernels {
 public:
  /// A cubin for each of the config's depths, deepest first. The last also takes any shallower pass.
  PassKernels(const KernelConfig& config, const std::vector<std::string>& cubins, Device& device)
      : threads_(config.block_size) {
    const std::vector<int> depths = pass_depths(config, DeviceKind::kCuda);
    for (std::size_t i = 0; i < cubins.size(); ++i)
      by_depth_[depths[i]] = load_gpu_functions(device, cubins[i], {"advance"}).front();
  }

  /// With so many blocks for each of the pass's sweeps.
  template <class Arguments>
  void launch(Stream& stream, const Pass& pass, Index blocks, const Arguments& arguments) const {
    const GpuFunction& kernel = by_depth_.lower_bound(pass.generations)->second;
    kernel.launch(stream, {blocks, std::ssize(pass.sweeps), threads_}, arguments);
  }

  KernelReport report() const { return by_depth_.rbegin()->second.report(); }

 private:
  int threads_;
  std::map<int, GpuFunction> by_depth_;
};

}  // namespace halocell::kernels
