#include "kernels/bit_sliced/circuit_source.hpp"

#include <fmt/format.h>

namespace halocell::kernels {
namespace {

/// A static member template: `void name(const Word* in, Word* out)`.
std::string function_source(std::string_view name, const Circuit& circuit, std::string_view gate) {
  const auto signal = [&](int s) { return s < circuit.inputs ? fmt::format("in[{}]", s) : fmt::format("s{}", s); };
  std::string text =
      fmt::format("  template <class Word>\n  static HALOCELL_INLINE void {}(const Word* in, Word* out) {{\n", name);
  int next = circuit.inputs;
  for (const auto& [table, in] : circuit.gates) {
    text += fmt::format("    const Word {} = {}<{:#04x}>({}, {}, {});\n", signal(next++), gate, table, signal(in[0]),
                        signal(in[1]), signal(in[2]));
  }
  for (std::size_t i = 0; i < circuit.outputs.size(); ++i) {
    text += fmt::format("    out[{}] = {};\n", i, signal(circuit.outputs[i]));
  }
  return text + "  }\n";
}

}  // namespace

std::string circuit_source(const StencilCircuit& circuit, std::string_view gate, const Circuit* two_rows) {
  return fmt::format(
      "struct Rule {{\n"
      "  static constexpr int kPlanes = {}, kSignals = {}, kCarried = {};\n"
      "  static constexpr unsigned kReadWest = {:#x}, kReadEast = {:#x};\n"
      "{}{}{}{}}};\n",
      circuit.planes(), circuit.cell_signals(), circuit.carried(), circuit.signals_read(StencilCircuit::kWest),
      circuit.signals_read(StencilCircuit::kEast), function_source("cell", circuit.cell, gate),
      function_source("row", circuit.row, gate), function_source("column", circuit.column, gate),
      two_rows != nullptr ? function_source("two_rows", *two_rows, gate) : "");
}

}  // namespace halocell::kernels
