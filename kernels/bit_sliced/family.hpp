// Rules that are one circuit on a 3 x 3 neighbourhood. A pass takes many generations without going back to memory.
#pragma once

#include "compiler/ir/lowering.hpp"
#include "plan/kernel_family.hpp"

namespace halocell::kernels {

/// Of the circuit that the device runs, but `gates` are always those of three inputs.
RuleCost cost_for(const Rule& rule, const DeviceDescription& device);

/// The column stage for two rows at once, if the plan's kernel takes them so.
const Circuit* two_rows_for(const Plan& plan);

class BitSlicedKernel final : public KernelFamily {
 public:
  static bool accepts(const KernelRequest& request);
  explicit BitSlicedKernel(const KernelRequest& request);

  std::string_view name() const override { return "bit-sliced"; }
  KernelConfig config() const override { return config_; }
  KernelStorage storage() const override {
    return {.interleave = config_.words_per_thread,
            .bit_planes = planes_,
            .wraps_rows = wraps_rows_,
            .needs_side_margins = !wraps_rows_};
  }
  Index tail_bytes(const Plan& plan, const Patch& patch) const override;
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
  bool wraps_rows_ = false;
};

}  // namespace halocell::kernels
