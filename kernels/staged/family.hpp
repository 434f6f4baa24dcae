// Finite rules in C++ that have phases, colours, blocks or random draws, or are otherwise beyond one small circuit. A
// pass takes all the stages of one or more generations, unless registers cannot hold them.
#pragma once

#include "compiler/bitblast/step_program.hpp"
#include "device/jit/entry_points.hpp"
#include "kernels/common/stepper.hpp"
#include "plan/kernel_family.hpp"

namespace halocell::kernels {

/// Of a finite rule on this grid. Nothing if its lowering can run there.
std::optional<ir::Obstacle> obstacle_to_gates(const Problem& problem);

class StagedKernel final : public KernelFamily {
 public:
  /// One kernel, for even and for odd generations.
  struct Launch {
    std::string entry;
    std::array<const StepProgram*, 2> steps;
    /// How far it reads, and how many generations end with it.
    int reach;
    int generations;
    /// As its steps say. Tiling asks for every box of every pass.
    bool leads_undrawn = false;
  };

  static bool accepts(const KernelRequest& request);
  explicit StagedKernel(const KernelRequest& request);

  std::string_view name() const override { return "staged"; }
  KernelConfig config() const override { return config_; }
  std::vector<int> depths(DeviceKind kind) const override;
  KernelStorage storage() const override {
    return {.interleave = kGroupWords, .bit_planes = program_.planes, .fills_vectors = true};
  }
  std::vector<Index> phase_margins(int depth) const override;
  std::optional<int> gates(const Plan& /*plan*/) const override { return program_.gates; }
  Tiling tile(const Plan& plan, const Box& region, int depth, int sharers) const override;
  KernelCost cost(const Plan& plan) const override;
  PassWork count(const Plan& plan, const Pass& pass) const override;
  std::vector<Program> programs(const Plan& plan, const DeviceDescription& device) const override;
  std::unique_ptr<Stepper> load(const Plan& plan, const std::vector<std::string>& binaries,
                                Device& device) const override;

  const StagedProgram& program() const { return program_; }
  /// In their order within a pass.
  const std::vector<Launch>& launches(int depth) const { return launches_.at(depth); }
  /// A warp's threads, or the lanes of a vector.
  int lanes() const { return lanes_; }

 private:
  std::vector<Launch> make_launches(int depth) const;
  // These are in config.cpp.
  KernelConfig default_config(const KernelRequest& request) const;
  void check_config() const;
  /// Null if those generations do not fit in one launch.
  const StepProgram* fused(int depth, int layers) const;
  int resident_threads() const;
  /// It draws, on a torus that is no whole number of groups wide.
  bool has_seam(const Problem& problem) const;

  RulePointer rule_;
  const StagedProgram& program_;
  bool is_gpu_;
  bool has_dead_edge_;
  /// They are filled after each stage, which then has a launch of its own.
  bool has_walls_;
  int lanes_;
  KernelConfig config_;
  std::map<int, std::vector<Launch>> launches_;
};

/// The masks that are drawn together, by their numbers. In this order their tables lie in memory.
std::map<ir::Mask::Source, std::vector<int>> masks_by_source(const StagedProgram& program);

/// What one step asks of a lane.
StreamCost step_cost(const StagedProgram& program, const StepProgram& steps, const Rule& rule, int lanes,
                     bool at_seam = false);

/// A struct with that name, which has the step and its constants.
std::string step_source(const std::string& name, const StagedProgram& program, const StagedKernel::Launch& launch,
                        bool is_odd);

std::unique_ptr<Stepper> staged_stepper(const Plan& plan, const StagedKernel& kernel, Device& device,
                                        std::unique_ptr<EntryPoints> module);

}  // namespace halocell::kernels
