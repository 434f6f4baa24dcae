#include "compiler/logic/truth_table.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"

namespace halocell {
namespace {

constexpr int kCells = 9;

/// Four states in Moore's neighbourhood.
constexpr double kLargestWholeTable = 1 << 18;

State first_of_class(const Dependence& dependence, int which) {
  return static_cast<State>(std::ranges::find(dependence.class_of_state, which) - dependence.class_of_state.begin());
}

Dependence on_everything(const Rule& rule) {
  Dependence dependence{{}, std::vector<int>(rule.states())};
  std::iota(dependence.class_of_state.begin(), dependence.class_of_state.end(), 0);
  for (int cell = 0; cell < kCells; ++cell) {
    if (cell != kCells / 2) dependence.neighbours.push_back({cell % 3 - 1, cell / 3 - 1});
  }
  return dependence;
}

/// The signals of the cell at `offset` that an output depends on, as a bit set.
std::uint64_t signals_read_at(StencilCircuit circuit, const Offset& offset) {
  const std::vector<bool> needed = needed_signals(circuit.column);
  std::vector<int> carried;
  for (int s = 0; s < circuit.carried(); ++s) {
    if (needed[circuit.column_input(StencilCircuit::Row(offset.y + 1), s)]) carried.push_back(circuit.row.outputs[s]);
  }
  circuit.row.outputs = carried;
  return circuit.signals_read(StencilCircuit::Column(offset.x + 1));
}

bool sees_only(const StencilCircuit& circuit, const Rule& rule, const Dependence& dependence) {
  std::vector<std::uint64_t> signals(rule.states());
  for (std::size_t state = 0; state < signals.size(); ++state) {
    std::vector<std::uint64_t> values(circuit.planes());
    for (std::size_t p = 0; p < values.size(); ++p) values[p] = state >> p & 1;
    signals[state] = state;
    int place = circuit.planes();
    for (const std::uint64_t value : circuit.cell.evaluate(values)) signals[state] |= (value & 1) << place++;
  }
  std::uint64_t differ_in_a_class = 0;
  for (std::size_t state = 0; state < signals.size(); ++state) {
    differ_in_a_class |= signals[state] ^ signals[first_of_class(dependence, dependence.class_of_state[state])];
  }
  return std::ranges::all_of(on_everything(rule).neighbours, [&](const Offset& offset) {
    const bool matters = std::ranges::count(dependence.neighbours, offset) != 0;
    return (signals_read_at(circuit, offset) & (matters ? differ_in_a_class : UINT64_MAX)) == 0;
  });
}

void check(const StencilCircuit& circuit, const Rule& rule, const Dependence& dependence) {
  const TruthTable table = tabulate(rule, dependence);
  if (!sees_only(circuit, rule, dependence) ||
      !std::ranges::equal(outputs_on(circuit, table), table, {}, {}, &Transition::next)) {
    throw Failure("the circuit made for {} does not match its truth table", rule.name());
  }
}

}  // namespace

double count_transitions(const Dependence& dependence) {
  auto count = static_cast<double>(dependence.class_of_state.size());
  for (std::size_t i = 0; i < dependence.neighbours.size(); ++i) count *= dependence.classes();
  return count;
}

TruthTable tabulate(const Rule& rule, const Dependence& dependence) {
  TruthTable table(1);
  table.reserve(static_cast<std::size_t>(count_transitions(dependence)));
  const auto vary = [&](int cell, int values, const auto& state_of) {
    const std::size_t before = table.size();
    table.resize(before * values);
    for (int value = 0; value < values; ++value) {
      const State state = state_of(value);
      for (std::size_t i = 0; i < before; ++i) (table[value * before + i] = table[i]).cells[cell] = state;
    }
  };
  for (const Offset& offset : dependence.neighbours) {
    vary(kCells / 2 + 3 * offset.y + offset.x, dependence.classes(),
         [&](int which) { return first_of_class(dependence, which); });
  }
  vary(kCells / 2, rule.states(), [](int state) { return static_cast<State>(state); });
  for (Transition& transition : table) transition.next = rule.next(Neighbourhood(&transition.cells[kCells / 2], 3));
  return table;
}

std::vector<std::uint64_t> outputs_on(const StencilCircuit& circuit, std::span<const Transition> table) {
  std::vector<std::uint64_t> values(table.size());
  std::vector<std::uint64_t> inputs(static_cast<std::size_t>(kCells) * circuit.planes());
  for (std::size_t first = 0; first < table.size(); first += 64) {
    const std::size_t lanes = std::min<std::size_t>(64, table.size() - first);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      std::uint64_t word = 0;
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        word |= (std::uint64_t{table[first + lane].cells[i % kCells]} >> (i / kCells) & 1) << lane;
      }
      inputs[i] = word;
    }
    const std::vector<std::uint64_t> outputs = circuit.evaluate(inputs);
    for (std::size_t bit = 0; bit < outputs.size(); ++bit) {
      for (std::size_t lane = 0; lane < lanes; ++lane) values[first + lane] |= (outputs[bit] >> lane & 1) << bit;
    }
  }
  return values;
}

StencilCircuit verified(StencilCircuit circuit, const Rule& rule, const Dependence& dependence) {
  const Dependence whole = on_everything(rule);
  check(circuit, rule, count_transitions(whole) <= kLargestWholeTable ? whole : dependence);
  return circuit;
}

}  // namespace halocell
