// Runs a plan's passes on one device.
#pragma once

#include "device/device.hpp"
#include "device/jit/gpu_module.hpp"
#include "plan/plan.hpp"

namespace halocell::kernels {

class Stepper {
 public:
  virtual ~Stepper() = default;

  /// Reads one of a block's cell buffers and writes the other. Each sweep's region comes out right, and cells
  /// beyond a dead edge stay 0. The rest of the sweep's cover may hold anything.
  virtual void advance(Stream& stream, const Pass& pass, std::byte* from, std::byte* to) = 0;
  /// Throws InputError, with the rule's own words, if a cell has failed so far. It never waits for the device.
  virtual void check_faults() const {}
  /// Of the deepest pass.
  virtual KernelReport report() const { return {}; }
};

/// In the order of their declarations.
inline std::vector<double> parameter_values(const Rule& rule) {
  std::vector<double> values;
  for (const Parameter& parameter : rule.parameters()) values.push_back(parameter.value);
  return values;
}

}  // namespace halocell::kernels
