// A rule of states by its reference semantics, a cell at a time. It shares no code with circuits or templates, and
// needs no compiler.
#pragma once

#include "plan/kernel_family.hpp"

namespace halocell::kernels {

class ReferenceKernel final : public KernelFamily {
 public:
  static bool accepts(const KernelRequest& request);
  explicit ReferenceKernel(const KernelRequest& request);

  std::string_view name() const override { return "reference"; }
  KernelConfig config() const override { return {}; }
  Tiling tile(const Plan& plan, const Box& region, int depth, int sharers) const override;
  KernelCost cost(const Plan& plan) const override;
  PassWork count(const Plan& plan, const Pass& pass) const override;
  std::vector<Program> programs(const Plan& plan, const DeviceDescription& device) const override;
  std::unique_ptr<Stepper> load(const Plan& plan, const std::vector<std::string>& binaries,
                                Device& device) const override;
};

}  // namespace halocell::kernels
