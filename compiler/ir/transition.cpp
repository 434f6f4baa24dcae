#include "compiler/ir/transition.hpp"

#include <bit>
#include <set>
#include <tuple>

#include "compiler/ir/chance.hpp"

namespace halocell::ir {
namespace {

/// Planes that spell no value count as 0.
Int value_in(const Formulas& formulas, int state, Int number) {
  for (int i = 0; i < number; ++i) state >>= planes_of(formulas.values[i]);
  const Range& range = formulas.values[static_cast<std::size_t>(number)];
  const Int value = value_of_planes(range, state);
  return value <= range.high ? value : 0;
}

bool is_own(std::span<const Offset> cells) { return cells.size() == 1 && cells.front() == Offset{}; }

}  // namespace

Transition::Transition(const Formulas& formulas, const std::vector<double>& chances) : formulas_(formulas) {
  int planes = 0;
  for (const Range& range : formulas.values) planes += planes_of(range);
  const bool is_dense = formulas.values.size() == 1 && formulas.values[0].low == 0 && planes > 1;
  states_ = is_dense ? static_cast<int>(formulas.values[0].high) + 1 : 1 << planes;

  const Graph& graph = formulas.graph;
  const std::vector<Id> roots = formulas.roots();
  const auto among = [&](Op op, std::span<const Id> leaves) {
    std::vector<Id> found = graph.needed(roots, leaves);
    std::erase_if(found, [&](Id id) { return graph[id].op != op; });
    return found;
  };
  std::vector<Id> leaves = among(Op::kSum, {});
  std::ranges::copy(among(Op::kRead, leaves), std::back_inserter(leaves));
  for (const Id id : leaves) inputs_.push_back(input_of(id));
  for (const Id id : among(Op::kMask, {})) {
    leaves.push_back(id);
    thresholds_.push_back(threshold_of(chances.at(static_cast<std::size_t>(graph[id].value))));
  }
  for (const Id id : among(Op::kResidue, {})) {
    leaves.push_back(id);
    reads_parity_ = true;
  }
  evaluate_.emplace(graph, roots, leaves);
}

Transition::Input Transition::input_of(Id id) const {
  const Graph& graph = formulas_.graph;
  const bool is_sum = graph[id].op == Op::kSum;
  const std::array formula{is_sum ? graph[id].operands.front() : id};
  std::vector<Id> reads = graph.needed(formula);
  std::erase_if(reads, [&](Id each) { return graph[each].op != Op::kRead; });
  Evaluator evaluate(graph, formula, reads);
  Input input{is_sum ? std::span(graph.shape(graph[id])) : std::span(&graph[id].offset, 1), {}};
  std::vector<Int> values(reads.size());
  for (int state = 0; state < static_cast<int>(std::bit_ceil(1U * states_)); ++state) {
    std::ranges::transform(reads, values.begin(),
                           [&](Id read) { return value_in(formulas_, state, graph[read].value); });
    input.by_state.push_back(evaluate(values)[0]);
  }
  return input;
}

template <class StateAt>
State Transition::updated(const Neighbourhood& cells, const Offset& place, const StateAt& state_at) const {
  // One for each instantiation, since `state_at` may call another.
  thread_local std::vector<Int> values;
  values.clear();
  for (const Input& input : inputs_) {
    Int sum = 0;
    for (const Offset& offset : input.cells) sum += input.by_state[state_at(place + offset)];
    values.push_back(sum);
  }
  const std::uint32_t number = thresholds_.empty() ? 0 : cells.site().random(place);
  for (const std::uint64_t threshold : thresholds_) values.push_back(number < threshold ? 1 : 0);
  if (reads_parity_) values.push_back(cells.site().odd(place) ? 1 : 0);
  const std::span<const Int> next = evaluate_->in_place(values);
  Int state = 0;
  for (std::size_t i = next.size(); i-- > 0;) {
    const int planes = planes_of(formulas_.values[i]);
    state = state << planes | (next[i] & ((1 << planes) - 1));
  }
  return static_cast<State>(state);
}

State Transition::next(const Neighbourhood& cells) const {
  if (formulas_.phases.front().scheme.kind == Scheme::kSynchronous || !cells.site().odd({}))
    return updated(cells, {}, cells);
  return updated(cells, {}, [&](const Offset& place) -> State {
    return cells.site().odd(place) || !cells.site().inside(place) ? cells(place) : updated(cells, place, cells);
  });
}

std::vector<Offset> Transition::neighbours() const {
  const auto reading_order = [](const Offset& a, const Offset& b) {
    return std::tie(a.z, a.y, a.x) < std::tie(b.z, b.y, b.x);
  };
  std::set<Offset, decltype(reading_order)> all;
  for (const Input& input : inputs_) all.insert(input.cells.begin(), input.cells.end());
  all.erase(Offset{});
  return {all.begin(), all.end()};
}

std::vector<Int> Transition::seen_as(State state) const {
  std::vector<Int> seen;
  for (const Input& input : inputs_) {
    if (!is_own(input.cells)) seen.push_back(input.by_state[state]);
  }
  return seen;
}

}  // namespace halocell::ir
