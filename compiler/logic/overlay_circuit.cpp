#include "compiler/logic/overlay_circuit.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "base/error.hpp"
#include "compiler/ir/rule.hpp"
#include "compiler/logic/candidate.hpp"
#include "compiler/logic/stages.hpp"

namespace halocell {
namespace {

constexpr std::uint8_t kAnyOfThree = 0xFE;

/// Appends the gates of `part` to `whole`, in which its inputs are `signals`, and gives its outputs there.
std::vector<int> inserted(const Circuit& part, std::vector<int> signals, Circuit& whole) {
  for (const auto& [table, in] : part.gates) {
    signals.push_back(table == Gate::kFirst ? signals[in[0]]
                                            : whole.add(table, signals[in[0]], signals[in[1]], signals[in[2]]));
  }
  std::vector<int> outputs = part.outputs;
  for (int& output : outputs) output = signals[output];
  return outputs;
}

/// The signal's place among the circuit's outputs, which it joins if need be.
int as_output(int signal, Circuit& circuit) {
  const auto place = std::ranges::find(circuit.outputs, signal) - circuit.outputs.begin();
  if (place == std::ssize(circuit.outputs)) circuit.outputs.push_back(signal);
  return static_cast<int>(place);
}

/// From a cell's planes to whether it is among each query's states.
Circuit membership_circuit(int states, const std::vector<OverlayQuery>& queries) {
  constexpr std::size_t kGateLimit = 300;
  constexpr std::size_t kStepsForAQuery = 2'000'000;
  std::vector<std::uint64_t> inputs(states);
  std::iota(inputs.begin(), inputs.end(), 0);
  std::vector<unsigned> outputs(states);
  for (int state = 0; state < states; ++state) {
    for (std::size_t i = 0; i < queries.size(); ++i) outputs[state] |= (queries[i].states >> state & 1) << i;
  }
  const Specification specification = specify(inputs, planes_for(states), outputs, static_cast<int>(queries.size()));
  Effort effort;
  const std::optional<Circuit> first = synthesise(specification, kGateLimit, effort);
  if (!first) throw Failure("no circuit was found for the classes of {} states", states);
  return resubstituted(*first, specification, kStepsForAQuery * queries.size(), effort);
}

/// A stage's inputs depend on the outputs of the one before, so each is finished for all queries in turn.
class OverlayBuilder {
 public:
  OverlayBuilder(const StencilCircuit& plain, const std::vector<Offset>& neighbours, int states,
                 const std::vector<OverlayQuery>& queries)
      : plain_(plain), queries_(queries), planes_(planes_for(states)) {
    seen_columns_[StencilCircuit::kMiddle].push_back(StencilCircuit::kCentre);
    for (const Offset& cell : neighbours) seen_columns_[cell.y + 1].push_back(StencilCircuit::Column(cell.x + 1));
    for (auto& columns : seen_columns_) std::ranges::sort(columns);
    build_cell_stage(membership_circuit(states, queries));
    build_row_stage();
  }

  StencilCircuit finish(const Circuit& decision) {
    Circuit& column = circuit_.column;
    column.inputs = 3 * circuit_.carried();
    std::vector<int> inputs(planes_);
    std::iota(inputs.begin(), inputs.end(), circuit_.column_input(StencilCircuit::kMiddle, 0));
    for (std::size_t i = 0; i < queries_.size(); ++i) {
      std::vector<int> taps;
      for (int row = 0; row < 3; ++row) {
        if (queries_[i].kind == OverlayQuery::kSees) {
          taps.push_back(circuit_.column_input(StencilCircuit::Row(row), carried_[i][row]));
          continue;
        }
        for (const int signal : carried_[i]) taps.push_back(circuit_.column_input(StencilCircuit::Row(row), signal));
      }
      inputs.push_back(queries_[i].kind == OverlayQuery::kSees ? column.add(kAnyOfThree, taps[0], taps[1], taps[2])
                                                               : inserted(plain_.column, taps, column).front());
    }
    column.outputs = inserted(decision, inputs, column);
    return pruned(circuit_);
  }

 private:
  void build_cell_stage(const Circuit& membership) {
    Circuit& cell = circuit_.cell;
    cell.inputs = planes_;
    std::vector<int> planes(planes_);
    std::iota(planes.begin(), planes.end(), 0);
    const std::vector<int> is_member = inserted(membership, planes, cell);
    for (std::size_t i = 0; i < queries_.size(); ++i) {
      std::vector<int> signals{is_member[i]};
      if (queries_[i].kind == OverlayQuery::kLives)
        std::ranges::copy(inserted(plain_.cell, signals, cell), std::back_inserter(signals));
      for (int& signal : signals) signal = signal < planes_ ? signal : planes_ + as_output(signal, cell);
      shown_.push_back(signals);
    }
  }

  void build_row_stage() {
    Circuit& row = circuit_.row;
    row.inputs = 3 * (planes_ + static_cast<int>(circuit_.cell.outputs.size()));
    for (int plane = 0; plane < planes_; ++plane)
      row.outputs.push_back(StencilCircuit::row_input(StencilCircuit::kCentre, plane));
    for (std::size_t i = 0; i < queries_.size(); ++i) {
      std::vector<int> taps;
      for (const int signal : shown_[i]) {
        for (int column = 0; column < 3; ++column)
          taps.push_back(StencilCircuit::row_input(StencilCircuit::Column(column), signal));
      }
      std::vector<int> signals =
          queries_[i].kind == OverlayQuery::kSees ? any_in_each_row(taps) : inserted(plain_.row, taps, row);
      for (int& signal : signals) signal = as_output(signal, row);
      carried_.push_back(signals);
    }
  }

  /// Rows with the same neighbours share a gate.
  std::vector<int> any_in_each_row(const std::vector<int>& taps) {
    std::map<std::vector<StencilCircuit::Column>, int> made;
    std::vector<int> signals;
    for (const auto& columns : seen_columns_) {
      const auto [known, is_new] = made.try_emplace(columns, taps[columns.front()]);
      if (is_new && columns.size() > 1)
        known->second = circuit_.row.add(kAnyOfThree, taps[columns[0]], taps[columns[1]], taps[columns.back()]);
      signals.push_back(known->second);
    }
    return signals;
  }

  const StencilCircuit& plain_;
  const std::vector<OverlayQuery>& queries_;
  int planes_;
  /// For each row, where the cell and its neighbours are. None is empty.
  std::array<std::vector<StencilCircuit::Column>, 3> seen_columns_;
  StencilCircuit circuit_;
  /// For each query, its signals of a cell, and those that a row carries.
  std::vector<std::vector<int>> shown_;
  std::vector<std::vector<int>> carried_;
};

}  // namespace

StencilCircuit overlay_circuit(const StencilCircuit& plain, const std::vector<Offset>& neighbours, int states,
                               const std::vector<OverlayQuery>& queries, const Circuit& decision) {
  return OverlayBuilder(plain, neighbours, states, queries).finish(decision);
}

}  // namespace halocell
