// A rule of four states for tests. It has no symmetry, so that a swapped plane, row or side shows, it fills
// empty space, so that a leak past a dead edge shows, and it never settles.
#pragma once

#include "compiler/ir/lowering.hpp"

namespace halocell::test {

class ScrambleRule : public Rule {
 public:
  std::string name() const override { return "Scramble"; }
  int states() const override { return 4; }
  int dimensions() const override { return 2; }
  int reach() const override { return 1; }

  State next(const Neighbourhood& cells) const override {
    const auto low = [&](int dx, int dy) { return cells(dx, dy) % 2; };
    const auto high = [&](int dx, int dy) { return cells(dx, dy) / 2; };
    const int next_low = (low(-1, -1) + high(1, -1) + high(-1, 1) + low(0, 1)) % 2;
    const int next_high = (1 + low(1, 1) + high(0, 0) + (low(0, 0) != 0 ? high(0, -1) : low(1, 0))) % 2;
    return static_cast<State>(next_low + 2 * next_high);
  }

  Lowering lower() const override {
    using enum StencilCircuit::Row;
    enum Signal { kLowWest, kLow, kLowEast, kHighWest, kHigh, kHighEast, kOddWest, kOddCentre, kOddEast };
    constexpr std::uint8_t kFirstXorSecond = 0x3C;
    constexpr std::uint8_t kOdd = 0x96;
    constexpr std::uint8_t kEven = 0x69;
    constexpr std::uint8_t kSelect = 0xCA;
    StencilCircuit circuit{{9, {}, {kLowWest, kLow, kLowEast, kHighWest, kHigh, kHighEast}}, {18, {}, {}}, {2, {}, {}}};
    // The low plane in the west is had by way of a signal of the cell's, so that all three stages have work.
    circuit.cell.outputs = {circuit.cell.add(kFirstXorSecond, 0, 1, 1)};
    circuit.row.outputs[kLowWest] = circuit.row.add(kOdd, kOddWest, kHighWest, kHighEast);
    const auto at = [&](StencilCircuit::Row row, Signal signal) { return circuit.column_input(row, signal); };
    Circuit& column = circuit.column;
    const int chosen = column.add(kSelect, at(kMiddle, kLow), at(kAbove, kHigh), at(kMiddle, kLowEast));
    column.outputs = {column.add(kOdd, at(kAbove, kLowWest), at(kBelow, kHighWest), at(kBelow, kLow)),
                      column.add(kEven, at(kBelow, kLowEast), at(kMiddle, kHigh), chosen)};
    return {circuit};
  }
};

}  // namespace halocell::test
