// A way of stepping cells. Each has a folder in kernels/, and a row in kernels/families.cpp.
#pragma once

#include <memory>

#include "compiler/ir/graph.hpp"
#include "plan/kernel_config.hpp"
#include "plan/kernel_work.hpp"
#include "plan/problem.hpp"

namespace halocell {

class Device;
class Plan;
struct Pass;
struct Program;
namespace kernels {
class Stepper;
}

struct KernelRequest {
  const Problem& problem;
  const DeviceDescription& device;
  /// The largest that a device gets.
  Box block;
  /// Empty takes the family's default.
  std::optional<KernelConfig> config;
  /// As in Layout.
  bool as_fields = false;
};

/// How a kernel wants its cells kept.
struct KernelStorage {
  /// As in CellFormat.
  int interleave = 1;
  /// With 0, the cells are kept as their rule declares them.
  int bit_planes = 0;
  /// It reads a little before the start of a store.
  bool reads_head = false;
  /// It joins the ends of a torus's rows itself, so no pass computes the margin along x.
  bool wraps_rows = false;
  bool needs_side_margins = true;
  /// On a host, a vector goes on into the next band where a row is too short for it.
  bool fills_vectors = false;
  /// A GPU keeps tiles of them on the chip for a whole pass. Only such a kernel takes a config with a width there.
  bool stays_on_chip = false;
};

/// A family's kernel for one plan. A family is a subclass with `static bool accepts(const KernelRequest&)`, and a
/// constructor from the request that throws InputError for a config that it cannot take. `plan` is always the one that
/// holds the kernel.
class KernelFamily {
 public:
  virtual ~KernelFamily() = default;

  /// As `halocell rules` prints it.
  virtual std::string_view name() const = 0;
  virtual KernelConfig config() const = 0;
  /// What keeps the rule off a quicker kernel.
  virtual std::optional<ir::Obstacle> obstacle(const Plan& /*plan*/) const { return std::nullopt; }
  /// That a pass can have, deepest first.
  virtual std::vector<int> depths(DeviceKind kind) const { return pass_depths(config(), kind); }
  /// Its config for passes of one generation.
  virtual KernelConfig unfused_config(const Plan& /*plan*/) const {
    KernelConfig unfused = config();
    unfused.fused_steps = 1;
    return unfused;
  }
  /// The one for a kernel that streams down bands of rows, if this one keeps tiles on the chip.
  virtual KernelConfig band_config() const { return config(); }
  /// What the tuner tries next. Configs that the constructor refuses are passed over.
  virtual std::vector<KernelConfig> neighbours(DeviceKind kind) const { return configs_around(config(), kind); }

  virtual KernelStorage storage() const { return {}; }
  /// Past the end of a patch, which the kernel may read, and ignores.
  virtual Index tail_bytes(const Plan& /*plan*/, const Patch& /*patch*/) const { return 0; }

  /// For each launch of a pass of this depth, how far beyond the pass's region it must get cells right for the later
  /// ones.
  virtual std::vector<Index> phase_margins(int /*depth*/) const { return {0}; }
  /// `sharers` is the number of such regions that run side by side on the device.
  virtual Tiling tile(const Plan& plan, const Box& region, int depth, int sharers) const = 0;

  /// For each word and generation, where that has a meaning.
  virtual std::optional<int> gates(const Plan& /*plan*/) const { return std::nullopt; }
  virtual KernelCost cost(const Plan& plan) const = 0;
  virtual PassWork count(const Plan& plan, const Pass& pass) const = 0;

  /// `device` is of the plan's kind, but may be another GPU's generation. load() gets their binaries in this order.
  virtual std::vector<Program> programs(const Plan& plan, const DeviceDescription& device) const = 0;
  virtual std::unique_ptr<kernels::Stepper> load(const Plan& plan, const std::vector<std::string>& binaries,
                                                 Device& device) const = 0;
};

/// Of the first family that accepts the request. It is defined in kernels/families.cpp.
std::shared_ptr<const KernelFamily> choose_kernel(const KernelRequest& request);

}  // namespace halocell
