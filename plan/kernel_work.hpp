// What a kernel does, in counts. Each family counts its own, and the model turns the counts into time.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "compiler/logic/circuit_cost.hpp"

namespace halocell {

/// One pass. A task is a block of GPU threads or a host tile, and counts are for the busiest processor.
struct PassWork {
  double generations = 0;
  double tasks = 0;
  /// Over all its tasks, the extra rows at each band's start included.
  double rows = 0;
  double longest_rows = 0;
  /// Each row's words in one plane, added up.
  double words = 0;
  /// The share of the words that are masked for a dead edge.
  double masked_share = 0;
  /// The cells that the whole device advances.
  double cells = 0;
  /// Read and written by the whole device.
  double bytes = 0;
  /// The times that the threads of a task all wait for each other.
  double barriers = 0;
  /// Processors that have a task.
  double busy = 1;
  /// What the pass's stores take in both buffers.
  double working_bytes = 0;

  /// From the counts of all tasks to those of the processor that gets the most.
  void keep_busiest_share(int processors) {
    busy = std::min<double>(tasks, processors);
    const double busiest = std::ceil(tasks / busy) / tasks;
    for (double* count : {&tasks, &rows, &words}) *count *= busiest;
  }
};

/// The compiler leaves room for at least this many threads of a streamed kernel on a multiprocessor.
inline constexpr int kResidentStreamThreads = 512;

/// What one step of a stream asks of a GPU's thread, or of each lane of a host's vector.
struct StreamCost {
  double gates = 0;
  double shifts = 0;
  /// Words loaded and stored.
  double accesses = 0;
  /// Words masked for a dead edge.
  double masks = 0;
  /// Calls of Philox, and the words of random digits that are held against a threshold.
  double draws = 0;
  double compared_digits = 0;
  /// Entries read from the table.
  double look_ups = 0;
  /// The length of its code, roughly.
  double instructions = 0;
  /// The words of a plane that it advances, times their generations.
  double words = 1;
};

/// The instructions of a kernel, in one of three ways, for each of which the model has an equation.
struct KernelCost {
  /// A circuit for each word and generation, unless one of the others is set.
  RuleCost rule;
  std::optional<StreamCost> stream;
  /// The gates of a cell in one phase. This suits any kernel that works a cell at a time.
  std::optional<double> field_gates;
};

}  // namespace halocell
