// Rules in C++ whose phases use convolutions of floats. A GPU thread or a host's tile takes some columns down a band of
// rows. All else is as in the fields kernel.
#pragma once

#include "kernels/convolution/sweeps.hpp"
#include "kernels/fields/family.hpp"

namespace halocell::kernels {

/// On a GPU its config is the columns of a thread, 1, the blocks that a multiprocessor holds, and their threads. On a
/// host it is 1, 1, a band's height in radii, and a tile's columns.
class ConvolutionKernel final : public FieldKernel {
 public:
  static bool accepts(const KernelRequest& request);
  explicit ConvolutionKernel(const KernelRequest& request);

  std::string_view name() const override { return "convolution"; }
  std::optional<ir::Obstacle> obstacle(const Plan& /*plan*/) const override { return std::nullopt; }
  KernelConfig unfused_config(const Plan& /*plan*/) const override { return config(); }
  std::vector<KernelConfig> neighbours(DeviceKind kind) const override;
  Index tail_bytes(const Plan& plan, const Patch& patch) const override;
  Tiling tile(const Plan& plan, const Box& region, int depth, int sharers) const override;
  KernelCost cost(const Plan& plan) const override;
  PassWork count(const Plan& plan, const Pass& pass) const override;
  std::vector<Program> programs(const Plan& plan, const DeviceDescription& device) const override;

 private:
  ConvolutionKernel(const KernelRequest& request, Sweeps sweeps);

  /// The instructions of a cell in all phases: for each that is read, and for each that is updated.
  std::pair<double, double> instructions(const Plan& plan) const;

  Sweeps sweeps_;
};

}  // namespace halocell::kernels
