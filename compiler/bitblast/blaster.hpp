// Bit-blasting: from the formulas of a phase, after the passes, to gates. Where a few nodes settle a part of a formula,
// that part is tabulated and searched for a smaller circuit.
#pragma once

#include <unordered_map>

#include "compiler/bitblast/numbers.hpp"
#include "compiler/bitblast/signals.hpp"
#include "compiler/ir/formulas.hpp"
#include "compiler/passes/values.hpp"

namespace halocell {

/// A bit of a whole number that depends only on parameters.
struct UniformBit {
  ir::Id id = 0;
  int bit = 0;

  friend bool operator==(const UniformBit&, const UniformBit&) = default;
};

class Blaster {
 public:
  /// For these roots of the formulas. It adds to `uniforms`. The arguments must outlive this.
  Blaster(const ir::Formulas& formulas, std::span<const ir::Id> roots, RowBuilder& builder, Streaming& streaming,
          std::vector<UniformBit>& uniforms);

  /// The lowest bits of a root.
  Signals bits_of(ir::Id id, int width);

 private:
  using Numbers = std::unordered_map<ir::Id, Number>;

  Number input(ir::Id id);
  Number sum(const ir::Node& node);
  /// From the numbers of its operands, with no search.
  Number operation(ir::Id id, const Numbers& numbers, RowBuilder& builder) const;

  // These are in cones.cpp.
  /// Beneath a node, what nothing else uses and a small cut settles.
  ir::Cut cut_of(ir::Id id) const;
  Number searched(ir::Id id, const ir::Cut& cut);
  /// The cone as operation() makes it, if that has the same code as `like`.
  std::optional<Circuit> plain_circuit(ir::Id id, const ir::Cut& cut, const Number& like) const;

  const ir::Formulas& formulas_;
  const ir::Graph& graph_;
  RowBuilder& builder_;
  Streaming& streaming_;
  std::vector<UniformBit>& uniforms_;
  std::unordered_map<ir::Id, int> uses_;
  Numbers numbers_;
  ir::Values values_;
  Effort effort_;
  /// By their cases' inputs and outputs.
  std::map<std::pair<std::vector<std::uint64_t>, std::vector<unsigned>>, Circuit> found_;
};

}  // namespace halocell
