// Runs a plan's passes on one device.
#pragma once

#include <cstring>

#include "device/device.hpp"
#include "device/jit/gpu_module.hpp"
#include "kernels/common/templates/portable.hpp"
#include "plan/plan.hpp"

namespace halocell::kernels {

/// That a block of threads can have on any GPU.
inline constexpr Index kSharedMemoryBytes = 48 << 10;

class MicrotileStepper;

class Stepper {
 public:
  virtual ~Stepper() = default;

  /// Reads one of a block's cell buffers and writes the other. Each sweep's region comes out right, and cells
  /// beyond a dead edge stay 0. The rest of the sweep's cover may hold anything.
  virtual void advance(Stream& stream, const Pass& pass, std::byte* from, std::byte* to) = 0;
  /// Null unless it has this finer way of stepping only what changes.
  virtual MicrotileStepper* microtiles() { return nullptr; }
  /// In one pass.
  virtual std::size_t max_sweeps() const { return kernel::kMaxSweeps; }
  /// Throws InputError, with the rule's own words, if a cell has failed so far. It never waits for the device.
  virtual void check_faults() const {}
  /// What parameters decide, on the device. Null if its kernel reads none.
  virtual std::byte* parameter_table() const { return nullptr; }
  /// What that holds for these, which are as many as the plan's.
  virtual std::vector<Word> parameter_words(const std::vector<Replica>& /*replicas*/) const { return {}; }
  /// For one that goes by the rules themselves, in place of a table.
  virtual void take_parameters(const Problem& /*changed*/) {}
  /// Of the deepest pass.
  virtual KernelReport report() const { return {}; }
};

template <class Value>
void append_words(const std::vector<Value>& values, std::vector<Word>& words) {
  const std::size_t head = words.size();
  words.resize(head + values.size() * sizeof(Value) / sizeof(Word));
  if (!values.empty()) std::memcpy(&words[head], values.data(), values.size() * sizeof(Value));
}

/// In the order of their declarations.
inline std::vector<double> parameter_values(const Rule& rule) {
  std::vector<double> values;
  for (const Parameter& parameter : rule.parameters()) values.push_back(parameter.value);
  return values;
}

}  // namespace halocell::kernels
