// Rules in C++, compiled as they stand and run a cell at a time. A pass is one phase of one generation, or on a GPU all
// the phases of several.
#pragma once

#include "compiler/ir/field_program.hpp"
#include "plan/kernel_family.hpp"

namespace halocell::kernels {

class FieldKernel : public KernelFamily {
 public:
  static bool accepts(const KernelRequest& request);
  explicit FieldKernel(const KernelRequest& request);

  std::string_view name() const override { return "fields"; }
  KernelConfig config() const override { return config_; }
  KernelStorage storage() const override { return {.wraps_rows = wraps_rows_, .needs_side_margins = !wraps_rows_}; }
  std::optional<ir::Obstacle> obstacle(const Plan& plan) const override;
  KernelConfig unfused_config(const Plan& plan) const override;
  std::vector<KernelConfig> neighbours(DeviceKind kind) const override;
  std::vector<Index> phase_margins(int depth) const override;
  Tiling tile(const Plan& plan, const Box& region, int depth, int sharers) const override;
  KernelCost cost(const Plan& plan) const override;
  PassWork count(const Plan& plan, const Pass& pass) const override;
  std::vector<Program> programs(const Plan& plan, const DeviceDescription& device) const override;
  std::unique_ptr<Stepper> load(const Plan& plan, const std::vector<std::string>& binaries,
                                Device& device) const override;

 protected:
  FieldKernel(RulePointer rule, const KernelConfig& config);

  /// Of a cell in all phases, without its convolutions. With no formulas, its text counts `visits` times.
  double cell_instructions(const Plan& plan, double visits) const;
  /// Of the convolutions that a cell works out alone. Each phase has a bit for those that it is spared.
  double plain_sum_instructions(const Plan& plan, std::span<const unsigned> spared) const;

 private:
  RulePointer rule_;
  const FieldProgram& program_;
  KernelConfig config_;
  bool wraps_rows_ = false;
};

}  // namespace halocell::kernels
