#include "compiler/bitblast/row_program.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "compiler/logic/circuit.hpp"

namespace halocell {

Signal Signal::at(const Offset& offset) const { return builder->shift(*this, offset); }

Signal Signal::previous() const { return builder->delay(*this); }

Signal gate(std::uint8_t table, Signal a, Signal b, Signal c) { return a.builder->gate(table, {a, b, c}); }

Signals at(const Signals& signals, const Offset& offset) {
  Signals shifted = signals;
  for (Signal& signal : shifted) signal = signal.at(offset);
  return shifted;
}

Signals previous(const Signals& signals) {
  Signals earlier = signals;
  for (Signal& signal : earlier) signal = signal.previous();
  return earlier;
}

Signal RowBuilder::add(const Operation& operation) {
  const auto [place, is_new] = known_.emplace(operation, static_cast<int>(program_.operations.size()));
  if (is_new) program_.operations.push_back(operation);
  return {this, place->second};
}

Signals RowBuilder::planes(int count) {
  Signals signals(count);
  for (int plane = 0; plane < count; ++plane) signals[plane] = add({Operation::kPlane, plane});
  return signals;
}

Signals RowBuilder::call(Routine routine, const Signals& inputs, int results) {
  Operation operation{Operation::kRoutine, static_cast<int>(routine)};
  for (const Signal& input : inputs) operation.operands.push_back(input.index);
  const int called = add(operation).index;
  program_.results[routine] = results;
  Signals signals(results);
  for (int result = 0; result < results; ++result) signals[result] = add({Operation::kResult, result, {}, {called}});
  return signals;
}

Signal RowBuilder::memory() {
  program_.memories.push_back(0);
  return add({Operation::kRemembered, static_cast<int>(program_.memories.size()) - 1});
}

void RowBuilder::remember(Signal memory, Signal next) {
  program_.memories[program_.operations[memory.index].value] = next.index;
}

Signal RowBuilder::delay(Signal signal) {
  if (program_.operations[signal.index] == Operation{}) return signal;
  if (!delayed_.contains(signal.index)) {
    delayed_[signal.index] = memory().index;
    program_.memories.back() = signal.index;
  }
  return {this, delayed_[signal.index]};
}

std::vector<int> RowBuilder::widest_cut(const Signals& inputs) const {
  std::set<int> cut;
  for (const Signal& input : inputs) {
    if (program_.operations[input.index].kind != Operation::kConstant) cut.insert(input.index);
  }
  for (const Signal& input : inputs) {
    const Operation& inner = program_.operations[input.index];
    if (inner.kind != Operation::kGate) continue;
    std::set<int> wider = cut;
    wider.erase(input.index);
    wider.insert(inner.operands.begin(), inner.operands.end());
    if (wider.size() <= Gate::kOperands.size()) cut = wider;
  }
  return {cut.begin(), cut.end()};
}

std::uint8_t RowBuilder::table_over(int signal, const std::vector<int>& cut) const {
  if (const auto place = std::ranges::find(cut, signal); place != cut.end())
    return Gate::kOperands[place - cut.begin()];
  const Operation& operation = program_.operations[signal];
  if (operation.kind == Operation::kConstant) return operation.value != 0 ? 0xFF : 0;
  const auto operand = [&](int k) { return table_over(operation.operands[k], cut); };
  return static_cast<std::uint8_t>(
      Gate{static_cast<std::uint8_t>(operation.value)}.apply(operand(0), operand(1), operand(2)));
}

Signal RowBuilder::gate(std::uint8_t table, const Signals& inputs) {
  std::vector<int> cut = widest_cut(inputs);
  const auto input = [&](int k) { return table_over(inputs[k].index, cut); };
  const Gate merged{static_cast<std::uint8_t>(Gate{table}.apply(input(0), input(1), input(2)))};
  if (merged.table == 0 || merged.table == 0xFF) return constant(merged.table != 0);
  cut.resize(Gate::kOperands.size(), cut.front());
  int read = 0;
  while (!merged.depends_on(read)) ++read;
  if (merged.table == Gate::kOperands[read]) return {this, cut[read]};
  // An operand that is ignored must not keep its signal alive.
  for (int k = 0; k < 3; ++k) cut[k] = cut[merged.depends_on(k) ? k : read];
  return add({Operation::kGate, merged.table, {}, cut});
}

Signal RowBuilder::shift(Signal signal, const Offset& offset) {
  const Operation inner = program_.operations[signal.index];
  if (offset == Offset{} || inner.kind == Operation::kConstant) return signal;
  if (inner.kind != Operation::kShift) return add({Operation::kShift, 0, offset, {signal.index}});
  return shift({this, inner.operands.front()}, inner.offset + offset);
}

RowProgram RowBuilder::finish(const Signals& next_state, int lead, std::vector<std::uint32_t> table) const {
  RowProgram program = program_;
  for (const Signal& plane : next_state) program.outputs.push_back(plane.index);
  program.lead = lead;
  program.table = std::move(table);
  return program;
}

std::vector<bool> RowProgram::needed() const {
  std::vector<bool> is_needed(operations.size());
  for (std::vector<int> open = outputs; !open.empty();) {
    const int index = open.back();
    open.pop_back();
    if (is_needed[index]) continue;
    is_needed[index] = true;
    const Operation& operation = operations[index];
    open.insert(open.end(), operation.operands.begin(), operation.operands.end());
    if (operation.kind == Operation::kRemembered) open.push_back(memories[operation.value]);
  }
  return is_needed;
}

int RowProgram::count(Operation::Kind kind) const {
  const std::vector<bool> is_needed = needed();
  int found = 0;
  for (std::size_t i = 0; i < operations.size(); ++i) found += is_needed[i] && operations[i].kind == kind ? 1 : 0;
  return found;
}

}  // namespace halocell
