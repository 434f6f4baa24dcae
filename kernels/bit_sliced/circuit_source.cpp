#include "kernels/bit_sliced/circuit_source.hpp"

#include <fmt/format.h>

namespace halocell {

std::string function_source(std::string_view name, const Circuit& circuit) {
  const auto signal = [&](int s) { return s < circuit.inputs ? fmt::format("in[{}]", s) : fmt::format("s{}", s); };
  std::string text =
      fmt::format("  template <class Word>\n  static HALOCELL_INLINE void {}(const Word* in, Word* out) {{\n", name);
  int next = circuit.inputs;
  for (const auto& [table, in] : circuit.gates) {
    text += fmt::format("    const Word {} = gate<{:#04x}>({}, {}, {});\n", signal(next++), table, signal(in[0]),
                        signal(in[1]), signal(in[2]));
  }
  for (std::size_t i = 0; i < circuit.outputs.size(); ++i) {
    text += fmt::format("    out[{}] = {};\n", i, signal(circuit.outputs[i]));
  }
  return text + "  }\n";
}

std::string circuit_source(const StencilCircuit& circuit) {
  return fmt::format(
      "struct Rule {{\n"
      "  static constexpr int kPlanes = {}, kSignals = {}, kCarried = {};\n"
      "  static constexpr unsigned kReadWest = {:#x}, kReadEast = {:#x};\n"
      "{}{}{}}};\n",
      circuit.planes(), circuit.cell_signals(), circuit.carried(), circuit.signals_read(StencilCircuit::kWest),
      circuit.signals_read(StencilCircuit::kEast), function_source("cell", circuit.cell),
      function_source("row", circuit.row), function_source("column", circuit.column));
}

}  // namespace halocell
