// All other rules of states, as a program over bit planes that streams through the rows. A pass is one generation,
// or on a GPU in three dimensions a few.
#pragma once

#include "compiler/bitblast/word_program.hpp"
#include "compiler/ir/lowering.hpp"
#include "plan/kernel_family.hpp"

namespace halocell::kernels {

class StreamedKernel final : public KernelFamily {
 public:
  static bool accepts(const KernelRequest& request);
  explicit StreamedKernel(const KernelRequest& request);

  std::string_view name() const override { return name_; }
  KernelConfig config() const override { return config_; }
  KernelConfig unfused_config(const Plan& plan) const override;
  KernelStorage storage() const override {
    return {.bit_planes = planes_,
            .reads_head = true,
            .wraps_rows = wraps_rows_,
            .needs_side_margins = !(wraps_rows_ && deepest().holds_rows)};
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
  const WordProgram& deepest() const { return programs_.rbegin()->second; }

  std::string_view name_;
  KernelConfig config_;
  /// By the depth of the pass.
  std::map<int, WordProgram> programs_;
  int planes_;
  bool wraps_rows_ = false;
  /// Of a host's vector.
  int parts_ = 1;
};

}  // namespace halocell::kernels
