#include "compiler/logic/rule_compiler.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <iterator>
#include <numeric>
#include <utility>

#include "compiler/logic/candidate.hpp"
#include "compiler/logic/circuit_cost.hpp"
#include "compiler/logic/stages.hpp"

namespace halocell {
namespace {

/// Each is a call of Rule::next, and is run through each adder tree.
constexpr double kMaxCircuitTransitions = 1 << 18;
/// Values of an adder tree's outputs. A rule with more seldom fits in kMaxGates.
constexpr std::size_t kMaxCompiledCases = 4096;
/// Beyond this a step of the walk is so slow that it gains more behind the adder tree's adders than by changing them.
constexpr std::size_t kMaxOpenCases = 2048;
/// More would spill registers, and take the device's compiler many seconds.
constexpr std::size_t kMaxGates = 300;
/// Its gates are all signals of a cell, of which a kernel takes 32.
constexpr std::size_t kMaxClassGates = 20;
/// Together about a quarter of a second.
constexpr std::size_t kSynthesisSteps = 20'000'000;
constexpr std::size_t kWalkSteps = 130'000'000;
constexpr std::size_t kCandidates = 16;
/// Counting adder trees double with each class.
constexpr int kMaxCountedClasses = 5;

/// A shift costs about half a gate, and a remembered word some of the depth of a pass. Where those are equal, a short
/// path helps small grids, and simple gates help processors that have only two-input ones.
int estimate(const StencilCircuit& tree, const Circuit& residual) {
  const RuleCost cost = cost_of(pruned(joined(tree, residual)));
  return 64 * cost.gates + 32 * cost.shifted_signals + 16 * cost.remembered_words + 2 * cost.depth +
         cost.two_input_operations;
}

/// The effort that a circuit of so many gates is worth, if there is time.
std::size_t steps_for(const Circuit& circuit) { return circuit.gates.size() * circuit.gates.size() * 600'000; }

/// Without the neighbours that never matter, and with the classes numbered in the order of their first states.
Dependence narrowed(const Dependence& given, const TruthTable& table) {
  Dependence dependence;
  const auto classes = static_cast<std::size_t>(given.classes());
  std::size_t stride = 1;
  for (const Offset& offset : given.neighbours) {
    bool matters = false;
    for (std::size_t i = 0; i < table.size() && !matters; ++i) {
      matters = table[i].next != table[i - i / stride % classes * stride].next;
    }
    if (matters) dependence.neighbours.push_back(offset);
    stride *= classes;
  }
  std::ranges::sort(dependence.neighbours, {}, [](const Offset& offset) { return 3 * offset.y + offset.x; });
  std::vector<int> number(classes, -1);
  int numbered = 0;
  for (const int which : given.class_of_state) {
    if (number[which] < 0) number[which] = numbered++;
    dependence.class_of_state.push_back(number[which]);
  }
  return dependence;
}

/// Which of its successors a state takes, for the states that have several. That is one bit for most rules, however
/// many planes they have. Successors go by their class first, so a Generations rule's choice is its two-state rule.
Goal choices_of(const TruthTable& table, const Dependence& dependence) {
  std::vector<std::vector<State>> successors(dependence.class_of_state.size());
  for (const Transition& transition : table) {
    std::vector<State>& list = successors[transition.centre()];
    if (std::ranges::find(list, transition.next) == list.end()) list.push_back(transition.next);
  }
  Goal goal;
  for (std::vector<State>& list : successors) {
    std::ranges::sort(list, {}, [&](State state) { return std::pair(dependence.class_of_state[state], state); });
    goal.outputs = std::max(goal.outputs, planes_for(static_cast<int>(list.size())));
  }
  for (const Transition& transition : table) {
    const std::vector<State>& list = successors[transition.centre()];
    if (list.size() == 1) continue;
    goal.table.push_back(
        {transition.cells, static_cast<State>(std::ranges::find(list, transition.next) - list.begin())});
  }
  return goal;
}

class Compiler {
 public:
  Compiler(const Rule& rule, Dependence dependence, CircuitSearch search)
      : search_(search),
        planes_(rule.planes()),
        dependence_(std::move(dependence)),
        next_{tabulate(rule, dependence_), planes_} {}

  std::optional<StencilCircuit> compile() {
    if (searches() == 1) return search(next_);
    std::optional<StencilCircuit> tree = search(choices_of(next_.table, dependence_));
    if (!tree) return std::nullopt;
    std::vector<int>& offered = tree->column.outputs;
    const std::vector<int> centre = centre_signals(*tree);
    offered.insert(offered.begin(), centre.begin(), centre.end());
    return best_of(candidates_behind({*tree}, next_));
  }

 private:
  /// From a cell's planes to its class: in binary, or as an output for each class but the first.
  std::optional<Circuit> class_circuit(bool in_binary) {
    std::vector<std::uint64_t> states(dependence_.class_of_state.size());
    std::iota(states.begin(), states.end(), 0);
    std::vector<unsigned> codes(dependence_.class_of_state.begin(), dependence_.class_of_state.end());
    for (unsigned& code : codes) code = in_binary ? code : (1U << code) / 2;
    const int outputs = in_binary ? planes_for(dependence_.classes()) : dependence_.classes() - 1;
    if (outputs == 0 || dependence_.neighbours.empty()) return Circuit{planes_, {}, {}};
    const Specification specification = specify(states, planes_, codes, outputs);
    const std::optional<Circuit> circuit = synthesise(specification, kMaxClassGates, effort_);
    if (!circuit) return std::nullopt;
    return resubstituted(*circuit, specification, std::min(steps_for(*circuit), kWalkSteps) / 32, effort_);
  }

  std::optional<StencilCircuit> search(const Goal& goal) {
    std::vector<Candidate> candidates;
    if (const auto classes = dependence_.classes() <= kMaxCountedClasses ? class_circuit(false) : std::nullopt) {
      candidates = candidates_behind(counting_adder_trees(*classes, dependence_.neighbours), goal);
    }
    if (const auto classes = candidates.empty() ? class_circuit(true) : std::nullopt) {
      candidates = candidates_behind(general_adder_trees(*classes, dependence_.neighbours), goal);
    }
    return best_of(std::move(candidates));
  }

  /// A few first circuits behind each adder tree that suits the goal.
  std::vector<Candidate> candidates_behind(const std::vector<StencilCircuit>& adder_trees, const Goal& goal) {
    std::vector<Candidate> suitable;
    for (const StencilCircuit& tree : adder_trees) {
      if (auto candidate = candidate_behind(tree, goal, kMaxCompiledCases)) suitable.push_back(std::move(*candidate));
    }
    std::vector<Candidate> candidates;
    const std::size_t end = effort_.spent() + kSynthesisSteps / searches();
    const std::size_t wanted = suitable.empty() ? 0 : std::max(suitable.size(), kCandidates);
    for (std::size_t i = 0; i < wanted && (i < suitable.size() || effort_.spent() < end); ++i) {
      Candidate candidate = suitable[i % suitable.size()];
      if (std::optional<Circuit> residual = synthesise(candidate.specification, kMaxGates, effort_)) {
        candidate.residual = std::move(*residual);
        candidates.push_back(opened(std::move(candidate), goal, kMaxOpenCases));
      }
    }
    return candidates;
  }

  /// Rounds of equal effort, after each of which the dearer half of the candidates is dropped. The last minds the
  /// estimate.
  std::optional<StencilCircuit> best_of(std::vector<Candidate> candidates) {
    if (candidates.empty()) return std::nullopt;
    if (search_ == CircuitSearch::kOff) return joined(candidates.front().tree, candidates.front().residual);
    const std::size_t rounds = std::bit_width(candidates.size());
    const auto round_steps = [&] {
      return std::min(steps_for(candidates.front().residual), kWalkSteps / searches()) / rounds;
    };
    while (candidates.size() > 1) {
      const std::size_t steps = round_steps() / candidates.size();
      for (Candidate& candidate : candidates)
        candidate.residual = resubstituted(candidate.residual, candidate.specification, steps, effort_);
      std::ranges::stable_sort(candidates, {},
                               [](const Candidate& candidate) { return estimate(candidate.tree, candidate.residual); });
      candidates.erase(candidates.begin() + std::ssize(candidates) / 2, candidates.end());
    }
    const Candidate& best = candidates.front();
    const auto tail_estimate = [&](const Circuit& residual) { return estimate(best.tree, residual); };
    return joined(best.tree, resubstituted(best.residual, best.specification, round_steps(), effort_, tail_estimate));
  }

  /// With several planes, one search finds the choice of successor and another the successor.
  std::size_t searches() const { return planes_ == 1 || dependence_.neighbours.empty() ? 1 : 2; }

  CircuitSearch search_;
  int planes_;
  Dependence dependence_;
  Goal next_;
  Effort effort_;
};

}  // namespace

std::optional<StencilCircuit> compile_circuit(const Rule& rule, const Dependence& dependence, CircuitSearch search) {
  const auto is_adjacent = [](const Offset& offset) {
    return std::abs(offset.x) <= 1 && std::abs(offset.y) <= 1 && offset.z == 0;
  };
  if (!std::ranges::all_of(dependence.neighbours, is_adjacent) ||
      count_transitions(dependence) > kMaxCircuitTransitions)
    return std::nullopt;
  const std::optional<StencilCircuit> circuit =
      Compiler(rule, narrowed(dependence, tabulate(rule, dependence)), search).compile();
  if (!circuit) return std::nullopt;
  return verified(pruned(*circuit), rule, dependence);
}

}  // namespace halocell
