// The passes that bring a finite rule's formulas to what can be made into gates. They throw Obstacle.
#pragma once

#include "compiler/ir/formulas.hpp"

namespace halocell::ir {

/// Leaves out the faults that it can show never to happen.
void drop_impossible_faults(Formulas& formulas);

/// Afterwards a neighbour is read only through a kSum, and chains of additions are one kLinear.
void gather_sums(Formulas& formulas);

/// One random bit for each cell and generation. kernels/common/templates/word_draws.hpp says how each way is drawn.
struct Mask {
  enum Way {
    kPlane,   // Number `part` of the draw's fair bits.
    kChance,  // Chance number `part` of the draw. `given` is the probability.
    kBelow,   // Whether the draw's random() gives `given`, a truth that is monotonic in it, the value that 0 gives it.
  };
  /// The masks that are drawn together.
  struct Source {
    int phase = 0;
    int site = 0;
    int count = 0;
    Way way = kPlane;
    int part = 0;

    friend auto operator<=>(const Source&, const Source&) = default;
  };

  Source source;
  Id given = 0;

  friend auto operator<=>(const Mask&, const Mask&) = default;
};

/// Afterwards a real number can depend on nothing but parameters, and all that is random is a kMask, which numbers one
/// of the result.
std::vector<Mask> enumerate_reals(Formulas& formulas);

/// Of a node that depends on nothing else, if `random` is what its kRandom gives.
Int value_for(const Graph& graph, Id id, std::span<const double> parameters, double random = 0);
/// Of a kChance, in 2^-32, and of a kBelow, in 2^-24.
std::uint64_t threshold_for(const Graph& graph, const Mask& mask, std::span<const double> parameters);

}  // namespace halocell::ir
