// All that decides how long a run takes, apart from the machine.
#pragma once

#include "plan/layout.hpp"
#include "plan/placement.hpp"
#include "plan/problem.hpp"
#include "plan/record.hpp"
#include "rules/circuit.hpp"

namespace halocell::model {

/// What a rule's circuit costs for each word of cells and generation.
struct RuleCost {
  int gates = 0;
  /// On processors that have no three-input gate.
  int two_input_operations = 0;
  /// Words that a generation must remember of the last two rows.
  int remembered_words = 0;
  /// Gates on the longest path from a new row to the result.
  int depth = 0;
};

RuleCost cost_of(const StencilCircuit& circuit);

struct Job {
  Problem problem;
  /// Its count of blocks is set from the placement.
  Layout layout;
  Placement placement;
  Chores chores;
};

/// The job that a record is of, with every choice of layout as it was made.
Job job_of(const Record& record);

/// "B3/S23 4096x4096 torus, 1x2 of 16, depth 8": the same for two jobs whose rounds are the same.
std::string describe(const Job& job);

}  // namespace halocell::model
