// A generation as several RowPrograms in a row: one for each phase, or for each colour of a phase. They may draw random
// masks, and tell cells apart by their coordinates modulo 2 or 4.
#pragma once

#include <memory>

#include "compiler/bitblast/blaster.hpp"
#include "compiler/passes/passes.hpp"

namespace halocell {

struct StagedProgram {
  struct Stage {
    /// Its outputs are the planes, and then the conditions of `faults`.
    RowProgram rows;
    std::vector<ir::Fault> faults;
    int radius = 0;
  };

  int dimensions = 2;
  int planes = 1;
  std::vector<Stage> stages;
  std::vector<ir::Mask> masks;
  std::vector<UniformBit> uniforms;
  /// That the masks and uniform bits are nodes of.
  std::shared_ptr<const ir::Graph> graph;
  /// Along each axis, after how many cells the stages repeat.
  std::array<int, 3> periods{1, 1, 1};
  /// Whether they differ between even and odd generations.
  bool alternates = false;
  /// Of the first use of a coordinate or the generation.
  int residue_line = 0;
  /// For one word of cells, over all phases.
  int gates = 0;
  /// What step_program() has given, as the model plans a rule many times.
  std::shared_ptr<struct WrittenSteps> written;

  bool has_faults() const {
    return std::ranges::any_of(stages, [](const Stage& stage) { return !stage.faults.empty(); });
  }
};

/// From formulas that have been through the passes. `radii` has one for each phase, and `reach` is the whole rule's.
/// Throws ir::Obstacle.
StagedProgram staged_program(ir::Formulas formulas, std::vector<ir::Mask> masks, std::span<const int> radii, int reach);

}  // namespace halocell
