// What a rule compiles to for a machine, and the rates that bound it there.
#pragma once

#include <string_view>

#include "model/machine.hpp"

namespace halocell::model {

/// A torus with equal sides, of about this many cells.
Problem problem_of_cells(const RulePointer& rule, double cells);

/// A torus that is large enough for the rule's own work to be nearly all of the time, on a GPU or on one core.
Problem large_problem(const Machine& machine, const RulePointer& rule);

/// Of one GPU or core on the large problem.
struct RuleSummary {
  /// "bit-sliced", "running sums", "look-up", "streamed", "staged", "convolution" or "fields".
  std::string_view kernel;
  std::optional<ir::Obstacle> obstacle;
  /// Of bits, or on the fields kernel mostly of words.
  int planes = 1;
  Index cell_bits = 1;
  /// For each word of 32 cells and generation.
  int gates = 0;
  Index table_bytes = 0;
  KernelConfig config;
  /// In cells a second: if only its instructions counted, if only its bytes did, and the forecast.
  double logic_bound = 0;
  double memory_bound = 0;
  double forecast = 0;
};

RuleSummary summarise(const Machine& machine, const RulePointer& rule);

}  // namespace halocell::model
