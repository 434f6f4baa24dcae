// Tries every config of each kind of integration on a device, or ranks them by the model for a GPU that is not here.
#pragma once

#include "workloads/common/hardware.hpp"
#include "workloads/elements/share.hpp"
#include "workloads/elements/timings.hpp"

namespace halocell::workloads::fem {

struct Trial {
  Config config;
  /// For one element.
  StepSeconds seconds;
  StepSeconds estimate;
  /// On a GPU.
  std::optional<KernelReport> report;
};

/// The first trial is of the default config.
struct Tuning {
  Timings timings;
  std::vector<Trial> trials;
};

/// Keeps the timings.
std::vector<Tuning> tune_kinds(const Hardware& hardware, const api::ElementsTuningSpec& spec, Reporter& reporter);
/// Compiles each config. The trials have only estimates, and the timings no curves.
std::vector<Tuning> rank_kinds(const model::Machine& machine, const api::ElementsTuningSpec& spec, Reporter& reporter);

}  // namespace halocell::workloads::fem
