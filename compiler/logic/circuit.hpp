// Circuits of three-input gates, the form in which bit-sliced kernels take a rule.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <vector>

namespace halocell {

/// Any function of three signals: the output for (a, b, c) is bit 4a + 2b + c of `table`,
/// as in NVIDIA's LOP3 and AVX-512's VPTERNLOG.
struct Gate {
  /// The table of a formula is that formula of these.
  static constexpr std::array<std::uint8_t, 3> kOperands{0xF0, 0xCC, 0xAA};
  static constexpr std::uint8_t kFirst = 0xF0;
  static constexpr std::uint8_t kNotFirst = 0x0F;
  static constexpr std::uint8_t kParity = 0x96;
  static constexpr std::uint8_t kMajority = 0xE8;

  std::uint8_t table = 0;
  std::array<int, 3> operands{};

  /// The gate on 64 cases at once.
  std::uint64_t apply(std::uint64_t a, std::uint64_t b, std::uint64_t c) const {
    const auto entry = [&](int m) { return -(std::uint64_t{table} >> m & 1); };
    const auto select = [](std::uint64_t by, std::uint64_t set, std::uint64_t clear) {
      return clear ^ (by & (set ^ clear));
    };
    const auto from = [&](int m) {
      return select(b, select(c, entry(m + 3), entry(m + 2)), select(c, entry(m + 1), entry(m)));
    };
    return select(a, from(4), from(0));
  }
  bool depends_on(int operand) const;

  friend auto operator<=>(const Gate&, const Gate&) = default;
};

/// Signals are numbered: the inputs first, then one for each gate. A gate reads only earlier signals.
struct Circuit {
  int inputs = 0;
  std::vector<Gate> gates;
  std::vector<int> outputs;

  /// Appends a gate and returns its signal.
  int add(std::uint8_t table, int a, int b, int c);
  /// Appends the gates of `other`, whose inputs are these signals, and returns the signals of its outputs.
  std::vector<int> add(const Circuit& other, std::vector<int> signals);
  std::vector<std::uint64_t> evaluate(std::vector<std::uint64_t> signals) const;

  friend auto operator<=>(const Circuit&, const Circuit&) = default;
};

/// For each signal, whether an output depends on it.
std::vector<bool> needed_signals(const Circuit& circuit);

/// One generation of a rule of radius 1, in stages: cell, row, column. The work on a cell then serves nine cells, and
/// that on a row three rows. A cell's signals are its planes, followed by the outputs of `cell`.
struct StencilCircuit {
  enum Column { kWest, kCentre, kEast };
  enum Row { kAbove, kMiddle, kBelow };

  /// From one row to the signals that it carries. Input 3 * (a cell's signal) + Column.
  Circuit row;
  /// From the carried signals of three rows to the next state, an output a plane.
  Circuit column;
  /// From a cell's planes to further signals, before any sideways shift. Empty if the planes are enough.
  Circuit cell{};

  int cell_signals() const { return row.inputs / 3; }
  int planes() const { return cell_signals() - static_cast<int>(cell.outputs.size()); }
  int carried() const { return static_cast<int>(row.outputs.size()); }
  static int row_input(Column which, int signal) { return 3 * signal + which; }
  int column_input(Row which, int signal) const { return which * carried() + signal; }
  /// Gates for each word of cells and generation.
  int gates() const { return static_cast<int>(cell.gates.size() + row.gates.size() + column.gates.size()); }
  /// The cell's signals that the row stage reads on that side, as a bit set.
  unsigned signals_read(Column which) const;

  /// The outputs for 64 neighbourhoods at once. `cells` is indexed by 9 * plane + 3 * Row + Column.
  std::vector<std::uint64_t> evaluate(const std::vector<std::uint64_t>& cells) const;

  friend auto operator<=>(const StencilCircuit&, const StencilCircuit&) = default;
};

/// The same function without the gates and signals that no output needs.
StencilCircuit pruned(StencilCircuit circuit);

}  // namespace halocell
