#include "compiler/logic/candidate.hpp"

#include <algorithm>
#include <unordered_map>

namespace halocell {
namespace {

std::optional<Specification> specify_behind(const StencilCircuit& tree, const Goal& goal, std::size_t most_cases) {
  constexpr std::size_t kChunk = 1024;  // Most adder trees that fail do so early.
  const StencilCircuit lean = pruned(tree);
  std::unordered_map<std::uint64_t, unsigned> seen;
  std::vector<std::uint64_t> inputs;
  std::vector<unsigned> outputs;
  for (std::size_t first = 0; first < goal.table.size(); first += kChunk) {
    const auto chunk = std::span(goal.table).subspan(first, std::min(kChunk, goal.table.size() - first));
    const std::vector<std::uint64_t> values = outputs_on(lean, chunk);
    for (std::size_t i = 0; i < chunk.size(); ++i) {
      const auto [entry, is_new] = seen.try_emplace(values[i], chunk[i].next);
      if (entry->second != chunk[i].next || seen.size() > most_cases) return std::nullopt;
      if (!is_new) continue;
      inputs.push_back(values[i]);
      outputs.push_back(chunk[i].next);
    }
  }
  return specify(inputs, static_cast<int>(tree.column.outputs.size()), outputs, goal.outputs);
}

}  // namespace

StencilCircuit joined(StencilCircuit tree, const Circuit& residual) {
  tree.column.outputs = tree.column.add(residual, tree.column.outputs);
  return tree;
}

std::optional<Candidate> candidate_behind(StencilCircuit tree, const Goal& goal, std::size_t most_cases) {
  std::optional<Specification> specification = specify_behind(tree, goal, most_cases);
  if (!specification) return std::nullopt;
  SignalValues& inputs = specification->inputs;
  std::vector<int>& offered = tree.column.outputs;
  int kept = 0;
  for (int s = 0; s < inputs.count(); ++s) {
    const std::uint64_t first = inputs.bit(s, 0) * UINT64_MAX;
    bool is_idle = std::ranges::all_of(inputs[s], [&](std::uint64_t word) { return word == first; });
    for (int earlier = 0; earlier < kept; ++earlier)
      is_idle = is_idle || std::ranges::equal(inputs[s], inputs[earlier]);
    if (is_idle) continue;
    inputs.compute(kept, {Gate::kFirst, {s, s, s}});
    offered[kept++] = offered[s];
  }
  kept = std::max(kept, 1);  // Even a constant gate needs an operand.
  inputs.resize(kept);
  offered.resize(kept);
  return Candidate{std::move(tree), std::move(*specification), {}};
}

Candidate opened(Candidate candidate, const Goal& goal, std::size_t most_cases) {
  const std::vector<bool> needed = needed_signals(candidate.tree.column);
  StencilCircuit tree = candidate.tree;
  tree.column = {tree.column.inputs, {}, {}};
  std::vector<int> renamed(tree.column.inputs);
  for (int input = 0; input < tree.column.inputs; ++input) {
    if (!needed[input]) continue;
    renamed[input] = static_cast<int>(tree.column.outputs.size());
    tree.column.outputs.push_back(input);
  }
  std::optional<Specification> specification = specify_behind(tree, goal, most_cases);
  if (!specification) return candidate;
  Circuit residual{specification->inputs.count(), {}, {}};
  residual.outputs = residual.add(joined(candidate.tree, candidate.residual).column, renamed);
  return {std::move(tree), std::move(*specification), std::move(residual)};
}

Specification specify(std::span<const std::uint64_t> inputs, int input_count, std::span<const unsigned> outputs,
                      int output_count) {
  const std::size_t words = (inputs.size() + 63) / 64;
  Specification specification{SignalValues(input_count, words),
                              std::vector(output_count, Target{Cases(words), Cases(words)})};
  // The last word is filled with copies of the last case, so that it holds none that cannot occur.
  for (std::size_t i = 0; i < 64 * words; ++i) {
    const std::uint64_t values = inputs[std::min(i, inputs.size() - 1)];
    for (int s = 0; s < input_count; ++s) specification.inputs[s][i / 64] |= (values >> s & 1) << i % 64;
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    for (int s = 0; s < output_count; ++s) {
      Target& target = specification.outputs[s];
      ((outputs[i] >> s & 1) != 0 ? target.ones : target.zeros)[i / 64] |= std::uint64_t{1} << i % 64;
    }
  }
  return specification;
}

}  // namespace halocell
