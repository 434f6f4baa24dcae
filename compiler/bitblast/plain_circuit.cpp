#include "compiler/bitblast/plain_circuit.hpp"

namespace halocell {

Circuit circuit_of(const RowProgram& program, int inputs) {
  Circuit circuit{inputs, {}, {}};
  const std::vector<bool> is_needed = program.needed();
  std::vector<int> signals(program.operations.size());
  for (std::size_t i = 0; i < signals.size(); ++i) {
    const auto& [kind, value, offset, in] = program.operations[i];
    if (!is_needed[i]) continue;
    signals[i] = kind == Operation::kPlane  ? value
                 : kind == Operation::kGate ? circuit.add(value, signals[in[0]], signals[in[1]], signals[in[2]])
                                            : circuit.add(value != 0 ? 0xFF : 0, 0, 0, 0);
  }
  for (const int output : program.outputs) circuit.outputs.push_back(signals[output]);
  return circuit;
}

}  // namespace halocell
