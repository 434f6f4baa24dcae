// The rules of BitSlicedKernel, on a grid too small to give a GPU's threads long bands. A block of threads keeps a tile
// on the chip for up to 32 generations.
#pragma once

#include "plan/kernel_family.hpp"

namespace halocell::kernels {

class TiledKernel final : public KernelFamily {
 public:
  static bool accepts(const KernelRequest& request);
  explicit TiledKernel(const KernelRequest& request);

  std::string_view name() const override { return "bit-sliced"; }
  KernelConfig config() const override { return config_; }
  KernelConfig band_config() const override { return band_config_; }
  std::vector<int> depths(DeviceKind kind) const override;
  std::vector<KernelConfig> neighbours(DeviceKind kind) const override;
  KernelStorage storage() const override { return {.bit_planes = planes_, .stays_on_chip = true}; }
  std::optional<int> gates(const Plan& plan) const override;
  Tiling tile(const Plan& plan, const Box& region, int depth, int sharers) const override;
  KernelCost cost(const Plan& plan) const override;
  PassWork count(const Plan& plan, const Pass& pass) const override;
  std::vector<Program> programs(const Plan& plan, const DeviceDescription& device) const override;
  std::unique_ptr<Stepper> load(const Plan& plan, const std::vector<std::string>& binaries,
                                Device& device) const override;

 private:
  int planes_;
  KernelConfig config_;
  KernelConfig band_config_;
};

}  // namespace halocell::kernels
