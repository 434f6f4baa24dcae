// Stages written out as the straight-line code of one step of a stream. A thread holds a group of 128 cells of each
// row, interleaved over four words, and a step takes as many rows as the stages need to repeat. So each word has one
// colour, and nothing is computed for the cells that a stage leaves alone. Later stages lag behind earlier ones, and
// what they need of those is remembered from step to step.
#pragma once

#include <mutex>

#include "compiler/bitblast/staged_program.hpp"

namespace halocell {

inline constexpr int kGroupWords = 4;

struct StepProgram {
  /// From the thread's own: a row counts along the stream, and a layer along y in three dimensions.
  struct Place {
    int word = 0;
    int layer = 0;
    int row = 0;

    friend auto operator<=>(const Place&, const Place&) = default;
  };
  struct Step {
    enum Kind {
      kConstant,
      kLoad,  // Plane `value`.
      kMask,
      kUniform,
      kTimeBit,  // Bit `value` of the generation modulo `place.word`.
      kColumnInside,
      kRowInside,
      kMemory,
      kGate,
      kShift,  // Takes each bit from `value` bits further along the row.
    };

    Kind kind = kConstant;
    int value = 0;
    Place place = {};
    /// Counted from the first of the pass.
    int generation = 0;
    std::vector<int> operands = {};

    friend auto operator<=>(const Step&, const Step&) = default;
  };
  struct Check {
    /// Counted through all stages.
    int fault = 0;
    Place place;
    int step = 0;
  };

  /// Each reads only earlier ones.
  std::vector<Step> steps;
  /// By row, layer, plane and word.
  std::vector<int> outputs;
  std::vector<Check> checks;
  /// What each memory is given for the next step.
  std::vector<int> memories;
  int rows = 1;
  int layers = 1;
  /// The steps before its first result.
  int lead = 0;

  int count(Step::Kind kind) const { return static_cast<int>(std::ranges::count(steps, kind, &Step::kind)); }
  /// Whether it draws, but remembers nothing that depends on a draw. Its lead can then do without.
  bool leads_undrawn() const;
};

struct StepRequest {
  /// These stages, and then the same again for each further generation.
  std::size_t first_stage = 0;
  std::size_t end_stage = 0;
  int generations = 1;
  bool starts_odd = false;
  /// A multiple of the period along y.
  int layers = 1;
  bool has_dead_edge = false;

  friend auto operator<=>(const StepRequest&, const StepRequest&) = default;
};

struct WrittenSteps {
  std::mutex mutex;
  std::map<StepRequest, StepProgram> programs;
};

/// A stage with memories of its own must be the only one. The result lasts as long as `program`.
const StepProgram& step_program(const StagedProgram& program, const StepRequest& request);

}  // namespace halocell
